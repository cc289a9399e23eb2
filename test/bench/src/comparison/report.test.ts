import { expect, test } from 'vitest';
import { comparisonOf } from './report.ts';

const TIME = { title: 'Time', of: ({ seconds }) => seconds, unit: 's', atMost: 1 };
const REQUESTS = { title: 'Requests', of: ({ requests }) => requests, compare: 'none', atMost: 2 };
const ESO = { executable: '/opt/eso' };

const round = (seconds, requests) => ({ seconds, requests });
const RUNS = [
  { freshet: round(30, 2), tuned: round(10, 1) },
  { freshet: round(20, 2), tuned: round(20, 1) },
  { freshet: round(10, 2), tuned: round(5, 1), defaults: round(40, 4) },
];

test('a row that Freshet loses is shown, with the ratio to the tuned ESO of the same run', () => {
  const { text, isMet } = comparisonOf([TIME], RUNS, ESO);
  expect(text).toContain('| Time | 20 s (10 to 30) | 10 s (5 to 20) | 40 s | 2× (1 to 3) | ≤ 1×, missed |');
  expect(text).toMatch(/\/opt\/eso.*--concurrent=32.*one run only/);
  expect(isMet).toBe(false);
});

test('a count is held against its own target, and its ratio is shown too', () => {
  const { text, isMet } = comparisonOf([{ ...REQUESTS, atMost: 2.5 }], RUNS, ESO);
  expect([text, isMet]).toEqual([expect.stringContaining('| Requests | 2 | 1 | 4 | 2× | ≤ 2.5 |'), true]);
});

test('there is no ratio to a count of zero', () => {
  const runs = [{ freshet: round(1, 0), tuned: round(1, 0), defaults: round(1, 0) }];
  expect(comparisonOf([REQUESTS], runs, ESO).text).toContain('| Requests | 0 | 0 | 0 |  | ≤ 2 |');
});

test.for([
  [2, true],
  [3, false],
])('without ESO, the report says so and judges only the counts: %i requests', ([requests, isMet]) => {
  const report = comparisonOf([TIME, REQUESTS], [{ freshet: round(30, requests) }], undefined);
  expect(report.text).toMatch(/left out.*--eso PATH/);
  expect(report.text).toContain('| Time | 30 s |  |');
  expect(report.isMet).toBe(isMet);
});
