import { expect, test } from 'vitest';
import { Slots } from './slots.ts';

test('urgent work goes first, and routine work is not starved', async () => {
  const slots = new Slots(1);
  const order = [];
  const ranks = [2, 2, ...Array(12).fill(0)];
  await Promise.all(ranks.map((rank) => slots.run(rank, async () => void order.push(rank))));
  expect(order.join('')).toBe('20000000200000');
});

test('never runs more than its size, and a task that fails frees its slot', async () => {
  const slots = new Slots(3);
  let [running, peak] = [0, 0];
  const task = async () => {
    peak = Math.max(peak, ++running);
    await new Promise(setImmediate);
    running--;
    throw new Error('failed');
  };
  await Promise.allSettled(Array.from({ length: 50 }, (_, index) => slots.run(index % 3, task)));
  expect(peak).toBe(3);
});
