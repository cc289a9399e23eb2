import { expect, test } from 'vitest';
import { dueHintsFor, hintsFor } from './work-hints.ts';

const vault = {
  metadata: { namespace: 'shop', name: 'vault', resourceVersion: '90' },
  spec: { vault: { auth: { token: { secretRef: { name: 'login', key: 'token' } } } } },
};
const cached = (loginVersion) => ({
  backend: ({ name }) => (name === 'vault' ? vault : undefined),
  secretFacts: () => loginVersion && { resourceVersion: loginVersion },
});
const syncWith = (status, spec) => ({
  metadata: { namespace: 'shop', name: 'db' },
  spec: {
    sources: [
      { backend: 'vault' },
      { backend: 'vault' },
      { clusterBackend: 'gone' },
      { secret: { name: 'a' } },
    ],
    ...spec,
  },
  status,
});
const at = (ms) => new Date(ms).toISOString();

test.for([
  ['missing', undefined, '90'],
  ['older', '89', '90'],
  ['newer', '100', '100'],
])('each backend is named once, where its credentials are %s', ([, loginVersion, version]) => {
  expect(hintsFor(syncWith(), cached(loginVersion)).backends).toEqual([
    { key: 'shop/vault', version },
    { key: 'gone', version: '0' },
  ]);
});

test('a suspended object names no backend', () => {
  expect(hintsFor(syncWith({}, { suspend: true }), cached()).backends).toEqual([]);
});

test.for([
  ['False', 1000],
  ['True', undefined],
])('the expiry, while Expired is %s', ([status, expiresAt]) => {
  const sync = syncWith({ expiresAt: at(1000), conditions: [{ type: 'Expired', status }] });
  expect(hintsFor(sync, cached()).expiresAt).toBe(expiresAt);
});

test.for([
  ['before half of the lifetime', { nextSync: at(1999), expiresAt: at(3000) }, undefined],
  ['at half of the lifetime', { nextSync: at(2000), expiresAt: at(3000) }, true],
  ['of a value with no expiry', { nextSync: at(2000) }, undefined],
])('whether a sync %s is a renewal', ([, status, renewal]) => {
  expect(dueHintsFor(syncWith({ lastSync: at(1000), ...status }), cached()).renewal).toBe(renewal);
});
