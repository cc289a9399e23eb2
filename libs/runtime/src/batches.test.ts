import { expect, test, vi } from 'vitest';
import { batched } from './batches.ts';

test('the calls of one turn travel together, up to a size, and each gets its own result', async () => {
  const send = vi.fn(async (numbers) => numbers.map((number) => number * 10));
  const call = batched(2, send);

  expect(await Promise.all([1, 2, 3].map(call))).toEqual([10, 20, 30]);
  expect(await call(4)).toBe(40);
  expect(send.mock.calls.flat()).toEqual([[1, 2], [3], [4]]);
});

test('a failure reaches every call of its batch, and no other', async () => {
  const call = batched(2, async (names) => (names.includes('bad') ? Promise.reject(new Error('no')) : names));

  const results = await Promise.allSettled(['bad', 'beside', 'later'].map(call));

  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
});
