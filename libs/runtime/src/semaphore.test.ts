import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Semaphore } from './semaphore.ts';

test('owners are served round-robin, whoever came first with the most', async () => {
  const semaphore = new Semaphore(1);
  let order = '';
  const use = async (owner) => {
    const release = await semaphore.acquire(owner);
    order += owner;
    release();
  };
  await Promise.all('aaaaabbc'.split('').map(use));
  expect(order).toBe('aabcabaa');
});

test('no limit is ever passed, also when a permit is released twice, and every task runs', async () => {
  const task = fc.record({ owner: fc.constantFrom('a', 'b', 'c'), ticks: fc.nat(5) });
  const property = fc.asyncProperty(fc.array(task, { maxLength: 60 }), async (tasks) => {
    const semaphore = new Semaphore(4, 2);
    const running = new Set();
    const run = async (own) => {
      const release = await semaphore.acquire(own.owner);
      const all = [...running.add(own)];
      for (let tick = 0; tick < own.ticks; tick++) await Promise.resolve();
      running.delete(own);
      release();
      release();
      return all.length <= 4 && all.filter(({ owner }) => owner === own.owner).length <= 2;
    };
    expect(await Promise.all(tasks.map(run))).toEqual(tasks.map(() => true));
  });
  await fc.assert(property, { seed: 6 });
});
