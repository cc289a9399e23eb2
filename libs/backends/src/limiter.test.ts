import { setImmediate } from 'node:timers/promises';
import { limitsOf } from '@freshet/api';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BackendLimiter } from './limiter.ts';

const OK = { status: 200, headers: {}, body: Buffer.alloc(0) };

function limiterOf(concurrency) {
  const limiter = new BackendLimiter({ ...limitsOf({}), concurrency, requestsPerSecond: 1000 });
  return { limiter, send: (request) => limiter.send(request, () => {}) };
}

test('has room for twice as many syncs only while the last reply was quick', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { limiter, send } = limiterOf(4);
  const capacityAfter = async (ms, fails = false) => {
    await send(async () => {
      await setImmediate();
      vi.advanceTimersByTime(ms);
      if (fails) throw new Error('reset');
      return OK;
    }).catch(() => {});
    return limiter.capacity;
  };
  expect(limiter.capacity).toBe(4);
  expect(await capacityAfter(10)).toBe(8);
  expect(await capacityAfter(1000)).toBe(4);
  expect(await capacityAfter(10)).toBe(8);
  expect(await capacityAfter(10, true)).toBe(4);
});

test('holds those syncs to its concurrency, and takes no more while it is full', async () => {
  const { limiter, send } = limiterOf(2);
  await send(() => Promise.resolve(OK));
  const open = [];
  const replies = Array.from({ length: 4 }, () => send(() => new Promise((resolve) => open.push(resolve))));
  for (let round = 0; round < 2; round++) {
    await vi.waitFor(() => expect(open).toHaveLength(2));
    expect(limiter.capacity).toBe(0);
    for (const answer of open.splice(0)) answer(OK);
  }
  await Promise.all(replies);
});
