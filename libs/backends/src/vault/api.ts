import type { Backpressure, HttpReply } from '@freshet/runtime';
import { caBundlesOf, Endpoint, UNCHARGED } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { checkServer } from './errors.ts';
import { encodePath } from './paths.ts';
import type { VaultSettings } from './schema.ts';

export interface VaultCall {
  /** What follows /v1/, not yet encoded. */
  path: string;
  token?: string;
  version?: string;
  list?: true;
  body?: object;
  /** For a call that can return values or their names. Any other reply has to be small. */
  backpressure?: Backpressure;
}

export type VaultApi = (call: VaultCall) => Promise<HttpReply>;

export function connectToVault(settings: VaultSettings, context: ProviderContext): VaultApi {
  const endpoint = new Endpoint(settings.server, context, caBundlesOf(settings, context));
  return async ({ path, token, version, list, body, backpressure = UNCHARGED }) => {
    const reply = await endpoint.send(
      {
        path: `/v1/${encodePath(path)}`,
        query: { version, list: list && 'true' },
        body,
        headers: {
          // Vault Agent and Vault Proxy can be set to require it.
          'x-vault-request': 'true',
          ...(token && { 'x-vault-token': token }),
          ...(settings.namespace && { 'x-vault-namespace': settings.namespace }),
        },
      },
      backpressure,
    );
    checkServer(reply, settings);
    return reply;
  };
}
