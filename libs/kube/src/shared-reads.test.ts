import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SECRET_BACKENDS } from './resources.ts';
import { SharedReads } from './shared-reads.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const cluster = { version: '1', watcherSees: '1', reads: 0, fails: false };
  const get = async () => {
    cluster.reads++;
    if (cluster.fails) throw new Error('away');
    return { metadata: { resourceVersion: cluster.version } };
  };
  const shared = new SharedReads({ get }, async () => cluster.watcherSees);
  const read = async (since, trustsWatcher = false) =>
    (await shared.asOf({ since, trustsWatcher })(SECRET_BACKENDS, { name: 'b' })).metadata.resourceVersion;
  return { cluster, read };
}

test('a read serves all who were waiting when it began, for a second, and nobody who came later', async () => {
  const { cluster, read } = setUp();
  await Promise.all([read(0), read(0)]);
  cluster.version = '2';
  vi.advanceTimersByTime(10);
  expect([await read(0), cluster.reads]).toEqual(['1', 1]);
  expect(await read(10)).toBe('2');
  cluster.version = '3';
  vi.advanceTimersByTime(1001);
  expect(await read(0)).toBe('3');
});

test.for([
  ['the same version', '1', 1],
  ['another version', '2', 2],
  ['nothing', undefined, 2],
])('when the watcher says %s', async ([, watcherSees, reads]) => {
  const { cluster, read } = setUp();
  await read(0);
  vi.advanceTimersByTime(60_000);
  cluster.watcherSees = watcherSees;
  await Promise.all([read(60_000, true), read(60_000, true)]);
  expect(cluster.reads).toBe(reads);
});

test('a failure is not kept', async () => {
  const { cluster, read } = setUp();
  cluster.fails = true;
  await expect(read(0)).rejects.toThrow('away');
  cluster.fails = false;
  expect(await read(0)).toBe('1');
});
