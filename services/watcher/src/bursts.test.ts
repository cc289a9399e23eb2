import { expect, test } from 'vitest';
import { Bursts } from './bursts.ts';

test('only a quick succession for one object is a burst, and it ends', () => {
  const bursts = new Bursts();
  const flags = (gapMs, from) =>
    Array.from({ length: 30 }, (_, index) => bursts.count('a', from + index * gapMs));
  expect(flags(100, 0)).not.toContain(true);
  expect(flags(1, 10_000).indexOf(true)).toBe(10);
  expect(bursts.count('b', 10_030)).toBe(false);
  expect(bursts.count('a', 11_000)).toBe(false);
});
