import { ECRClient, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
import { decodeBase64, SyncFailure } from '@freshet/api';
import type { Provider } from '../provider.ts';
import { pullSecretOf } from '../pull-secret.ts';
import { bytesOf, findProperty, type Value } from '../value.ts';
import { incompleteReply } from './errors.ts';
import type { Session } from './session.ts';
import { chargedTo } from './transport.ts';

export function openEcr(session: Session): Provider {
  const call = session.callerFor(ECRClient);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: () => Promise.resolve((key) => key),
    issues: () => Promise.resolve(true),
    selectorFor: () => selectEndpoint,
    async read({ key, version, backpressure }) {
      if (version !== undefined)
        throw new SyncFailure('InvalidData', 'an ECR token has no versions; remove version');
      const reply = await call('ecr:GetAuthorizationToken', (client) =>
        client.send(new GetAuthorizationTokenCommand({}), chargedTo(backpressure)),
      );
      const { authorizationToken: auth = '', proxyEndpoint, expiresAt } = reply.authorizationData?.[0] ?? {};
      const [, username, password] = /^([^:]+):(.+)$/s.exec(decodeBase64(auth)?.toString() ?? '') ?? [];
      if (!username || !password || !proxyEndpoint) throw incompleteReply();

      const registry = registryOf(proxyEndpoint, key);
      return {
        value: pullSecretOf(registry, username, password),
        expiresAt: expiresAt?.getTime(),
        ids: [registry],
        issued: true,
      };
    },
  };
}

/** It is not among the properties, so that a Secret has it only where `select` asks for it. */
function selectEndpoint(value: Value, _secretKey: string, path: string): Value | undefined {
  const registry = path === 'endpoint' ? findProperty(value, 'registry') : undefined;
  return registry && Buffer.from(`https://${bytesOf(registry).toString()}`);
}

/** One token is good for every registry in the region that the identity may use, so an account ID only picks the host. */
function registryOf(proxyEndpoint: string, key: string): string {
  const host = proxyEndpoint.replace(/^https?:\/\/|\/+$/g, '');
  return /^\d{12}$/.test(key) ? host.replace(/^\d{12}/, key) : host;
}
