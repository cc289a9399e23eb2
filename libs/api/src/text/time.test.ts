import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatTime, parseTime } from './time.ts';

test.for([
  ['RFC 3339', '2027-01-05T03:00:00Z'],
  ['lower case', '2027-01-05t03:00:00z'],
  ["Python's str", '2027-01-05 04:00:00+01:00'],
  ["strftime's %z", '2027-01-04T21:30:00-0530'],
  ['PostgreSQL', '2027-01-05 03:00:00+00'],
  ["Go's String", '2027-01-05 04:00:00 +0100 CET m=+0.000012'],
  ["Java's ZonedDateTime", '2027-01-05T04:00+01:00[Europe/Paris]'],
  ["Ruby's to_s", '2027-01-05 03:00:00 UTC'],
  ['date -Ins', '2027-01-05T03:00:00,000000000+00:00\n'],
])('reads a time as %s writes it', ([, text]) => {
  expect(parseTime(text)).toEqual({ ok: true, value: Date.UTC(2027, 0, 5, 3) });
});

test('rounds nanoseconds up, so that nothing is early', () => {
  expect(parseTime('2027-01-05T03:00:00.123000001Z').value).toBe(Date.UTC(2027, 0, 5, 3, 0, 0, 124));
});

test.for([
  ['2027-01-05T03:00:00', /no UTC offset/],
  ['2027-02-30T03:00:00Z', /not on the calendar/],
  ['2027-01-05T25:00:00Z', /not on the calendar/],
  ['2027-01-05T03:00:00 CET', /not an RFC 3339 time/],
  ['01/05/2027', /not an RFC 3339 time/],
  ['1799118000', /not an RFC 3339 time/],
])('refuses %s', ([text, problem]) => {
  expect(parseTime(text).problem).toMatch(problem);
});

test('reads back what it writes', () => {
  const times = fc.integer({ min: 0, max: Date.UTC(9999, 0) });
  fc.assert(
    fc.property(times, (time) => {
      expect(parseTime(formatTime(time)).value).toBe(time);
    }),
    { seed: 1 },
  );
});
