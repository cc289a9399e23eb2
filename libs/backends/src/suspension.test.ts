import { expect, test } from 'vitest';
import { suspendingBackendOf } from './suspension.ts';

const [VAULT, DRIVER] = [{ vault: {} }, { driver: {} }];
const [SECRETS, PARAMETERS] = ['SecretsManager', 'ParameterStore'].map((service) => ({ aws: { service } }));
const ARN = 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbC123';

test.for([
  [DRIVER, 'd*', { key: 'db' }, true],
  [DRIVER, 'd*', { key: 'api' }, false],
  [DRIVER, '{namespace}/*', { key: 'shop/db' }, true],
  [DRIVER, '{namespace}/*', { key: 'bank/db' }, false],
  [VAULT, 'secret/shop/*', { key: '/secret/data/shop/db' }, true],
  [VAULT, 'secret/data/shop/db', { key: 'secret/shop/db' }, true],
  [VAULT, 'secret/shop/db', { keyPrefix: 'secret/shop' }, true],
  [VAULT, 'secret/shop/db', { keyPrefix: 'secret/data' }, true],
  [VAULT, '*/db', { keyPrefix: 'secret/shop' }, true],
  [VAULT, 'secret/shopping/db', { keyPrefix: 'secret/shop' }, false],
  [SECRETS, 'prod/db', { key: ARN }, true],
  [SECRETS, ARN, { key: 'prod/db' }, true],
  [PARAMETERS, '/prod/*', { key: 'prod/db' }, true],
  [PARAMETERS, '/prod/db', { keyPrefix: '/' }, true],
])('%j with suspendKeys %s, for %j', ([settings, pattern, source, isSuspended]) => {
  const sync = {
    metadata: { namespace: 'shop' },
    spec: { sources: [{ clusterBackend: 'teams', ...source }] },
  };
  const backend = () => ({ spec: { ...settings, suspendKeys: ['other', pattern] } });
  expect(suspendingBackendOf(sync, { backend })).toBe(isSuspended ? 'ClusterSecretBackend teams' : undefined);
});
