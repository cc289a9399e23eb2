import { generateKeyPairSync, sign } from 'node:crypto';
import { limitsOf } from '@freshet/api';
import { ANY_ADDRESS, BackendLimiter, openProvider } from '@freshet/backends';
import { FakeGcp, PROJECT } from '@freshet/harness/fakes/gcp';
import { test as base } from 'vitest';

export const READER = `reader@${PROJECT.id}.iam.gserviceaccount.com`;
export const SUBJECT = 'system:serviceaccount:shop:app';
export const KEY_PAIR = generateKeyPairSync('rsa', { modulusLength: 2048 });

const secretRef = { name: 'gcp-key', key: 'key.json' };

export function kubernetesToken(iss, aud) {
  const parts = [{ alg: 'RS256' }, { iss, aud, sub: SUBJECT, exp: Date.now() / 1000 + 600 }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), KEY_PAIR.privateKey).toString('base64url')}`;
}

/** `open` gives a tenant's backend that logs in with a key of READER, which may access versions and nothing else. */
export const test = base.extend({
  fake: ({ onTestFinished }, use) => FakeGcp.start(onTestFinished).then(use),
  keyFile: ({ fake }, use) => use(fake.createKey(READER, KEY_PAIR)),
  async open({ fake, keyFile }, use) {
    fake.grant(READER, 'versions.access');
    await use(async (settings = {}, { credential = JSON.stringify(keyFile), ...context } = {}) => {
      const gcp = {
        project: PROJECT.id,
        auth: { serviceAccountKey: { secretRef } },
        ...settings,
        endpoint: fake.url,
      };
      const provider = await openProvider(
        { gcp: { ...gcp, auth: { ...gcp.auth, impersonate: context.impersonate } } },
        {
          credentials: new Map([[secretRef, Buffer.from(credential)]]),
          limiter: new BackendLimiter(limitsOf({ limits: { requestsPerSecond: 1000 } })),
          mayDial: ANY_ADDRESS,
          mayUseOwnIdentity: false,
          ...context,
        },
      );
      const read = (key, more?) =>
        provider.read({ key, reader: { namespace: 'shop', name: 'db' }, backpressure() {}, ...more });
      return { provider, read };
    });
  },
});
