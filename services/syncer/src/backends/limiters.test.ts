import { Registry } from '@freshet/runtime';
import { expect, test } from 'vitest';
import { Limiters } from './limiters.ts';
import { createBackendMetrics } from './metrics.ts';

const backendAt = (version) => ({
  metadata: { name: 'shared', uid: 'u', generation: version, resourceVersion: `${version}` },
  spec: { driver: { url: 'https://driver.example.org' }, limits: { concurrency: 1 } },
});

function withHungRequest(version) {
  const bus = { connection: { subscribe() {} } };
  const limiters = new Limiters({ bus, metrics: createBackendMetrics(new Registry()), maxConcurrency: 8 });
  void limiters.of(backendAt(version)).send(() => new Promise(() => {}));
  return limiters;
}

test('work for a newer version of a backend does not wait for a request to the older', () => {
  const limiters = withHungRequest(5);
  expect(limiters.loadOf({ key: 'shared', version: '5' })).toMatchObject({ capacity: 0, pending: 1 });
  expect(limiters.loadOf({ key: 'shared', version: '6' })).toEqual({ capacity: 2, pending: 0 });
});

test('a sync that read an older version does not bring its limiter back', () => {
  expect(withHungRequest(5).of(backendAt(4)).pending).toBe(1);
});
