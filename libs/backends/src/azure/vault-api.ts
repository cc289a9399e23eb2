import { SECOND } from '@freshet/api';
import { type Backpressure, type HttpReply, retryAfterMs } from '@freshet/runtime';
import { authorized } from '../access-token.ts';
import { caBundlesOf, Endpoint, type EndpointRequest } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { vaultResourceOf } from './clouds.ts';
import { loginFor } from './login.ts';
import type { AzureSettings } from './schema.ts';

/** Later versions add nothing that is needed here, and reach the sovereign clouds late. */
const API_VERSION = '7.4';
const MAX_PAUSE_MS = 8 * SECOND;

export type VaultApi = (
  path: string,
  backpressure: Backpressure,
  query?: EndpointRequest['query'],
) => Promise<HttpReply>;

export function vaultApi(vaultUrl: string, settings: AzureSettings, context: ProviderContext): VaultApi {
  const send = authorized(
    new Endpoint(vaultUrl, context, caBundlesOf(settings, context)),
    loginFor(vaultUrl, vaultResourceOf(vaultUrl, settings.authority), settings, context),
  );
  let nextPauseMs = SECOND;
  return async (path, backpressure, query) => {
    // Requests that were sent together double the pause only once.
    const pauseMs = nextPauseMs;
    const reply = await send({ path, query: { ...query, 'api-version': API_VERSION } }, backpressure);
    // Key Vault may not say how long to wait. Its documentation asks for a second, and then twice as long each time.
    const isThrottled = reply.status === 429 && retryAfterMs(reply) === undefined;
    if (isThrottled && pauseMs > SECOND) context.limiter.backOff(pauseMs);
    nextPauseMs = isThrottled ? Math.min(2 * pauseMs, MAX_PAUSE_MS) : SECOND;
    return reply;
  };
}
