import { ManualClock } from '@freshet/runtime/manual-clock';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryLimiter } from './memory-limiter.ts';

const KiB = 1024;
const CHUNK = 64 * KiB;

function setUp() {
  const clock = new ManualClock();
  const memory = new MemoryLimiter(clock);
  const state = { held: 0, peak: 0, received: [] };
  /** A job that receives a value in chunks, and holds it while it writes. */
  const sync = (namespace, bytes, writeMs) =>
    memory.run(namespace, async (backpressure) => {
      for (let left = bytes; left > 0; left -= CHUNK) {
        const chunk = Math.min(left, CHUNK);
        state.peak = Math.max(state.peak, (state.held += chunk));
        await backpressure(chunk);
      }
      state.received.push(namespace);
      await clock.sleep(writeMs);
      state.held -= bytes;
    });
  return { clock, sync, state };
}

test('large values behind hung writes are held back, and small ones are not', async () => {
  const { clock, sync, state } = setUp();
  const large = Array.from({ length: 120 }, (_, index) => sync(`n${index % 40}`, 900 * KiB, 3000));
  const small = sync('small', 10 * KiB, 0);
  await clock.advance();
  expect(state.received).toHaveLength(13);
  expect(state.received).toContain('small');
  await clock.advance(30_000);
  await Promise.all([...large, small]);
  expect(state.peak).toBeLessThan((120 * 900 * KiB) / 3);
});

test('one namespace cannot take the room for large values from the others', async () => {
  const { clock, sync, state } = setUp();
  for (let count = 0; count < 50; count++) sync('hung', 900 * KiB, 1e9).catch(() => {});
  await clock.advance();
  void sync('other', 900 * KiB, 0);
  await clock.advance();
  expect(state.received).toEqual(['hung', 'hung', 'hung', 'other']);
});

test('nor can a few namespaces together', async () => {
  const { clock, sync, state } = setUp();
  for (let count = 0; count < 60; count++) {
    sync(`hung-${Math.floor(count / 10)}`, 900 * KiB, 1e9).catch(() => {});
    await clock.advance();
  }
  void sync('other', 900 * KiB, 0);
  await clock.advance();
  expect(state.received).toContain('other');
});

test('a job gives up after a minute, and the permit that it waited for goes to the next', async () => {
  const { clock, sync, state } = setUp();
  void sync('a', 4096 * KiB, 90_000);
  const failure = sync('a', 4096 * KiB, 0).catch((error) => error.code);
  await clock.advance(61_000);
  expect(await failure).toBe('ENOBUFS');
  void sync('a', 4096 * KiB, 0);
  await clock.advance(30_000);
  expect(state.received).toEqual(['a', 'a']);
});

test('jobs of any sizes all finish', async () => {
  const job = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(6000 * KiB), fc.nat(100));
  const property = fc.asyncProperty(fc.array(job, { maxLength: 60 }), async (jobs) => {
    const { clock, sync, state } = setUp();
    for (const each of jobs) void sync(...each);
    await clock.advance(10_000);
    expect([state.received.length, state.held]).toEqual([jobs.length, 0]);
  });
  await fc.assert(property, { seed: 13, numRuns: 30 });
});
