import { expect, test } from 'vitest';
import { parseDuration } from './duration.ts';

test.for(
  Object.entries({
    '0': 0,
    '90s': 90_000,
    '1h30m0s': 5_400_000,
    '.5m': 30_000,
    '1500ms': 1500,
    '7d': 604_800_000,
  }),
)('%s is %d ms', ([text, ms]) => expect(parseDuration(text)).toEqual({ ok: true, value: ms }));

test.for(['', '10', '1 h', '-1s', '1w', 'h'])('%j is refused', (text) => {
  expect(parseDuration(text).problem).toMatch(/not a duration/);
});
