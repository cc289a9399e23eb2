import { expect, test } from 'vitest';
import { buildRelease } from './builds.ts';

test('a release that is missing from the history is refused, with the remedy', () => {
  expect(() => buildRelease('0123456789'.repeat(4))).toThrow(/0123456789.*git fetch --unshallow/);
});
