import { expect, test } from 'vitest';
import { nextOpening } from './window.ts';

const EVENINGS = { schedule: '0 20 * * 1-5', duration: '10h', timeZone: 'Europe/Berlin' };

test.for([
  ['before it opens', EVENINGS, '2027-01-05T12:00Z', '2027-01-05T19:00Z'],
  ['as it opens', EVENINGS, '2027-01-05T19:00Z', '2027-01-05T19:00Z'],
  ['past midnight', EVENINGS, '2027-01-06T04:59Z', '2027-01-06T04:59Z'],
  ['as it closes', EVENINGS, '2027-01-06T05:00Z', '2027-01-06T19:00Z'],
  ['at the weekend', EVENINGS, '2027-01-09T12:00Z', '2027-01-11T19:00Z'],
  ['as summer time begins', EVENINGS, '2027-03-27T12:00Z', '2027-03-29T18:00Z'],
  ['with no zone', { schedule: ' 0 3 * * SUN ', duration: '1h' }, '2027-01-05T12:00Z', '2027-01-10T03:00Z'],
  ['up to Sunday', { schedule: '0 3 * * SAT-SUN', duration: '1h' }, '2027-01-09T12:00Z', '2027-01-10T03:00Z'],
  ['that never closes', { schedule: '@daily', duration: '99999d' }, '2027-01-05T12:00Z', '2027-01-05T12:00Z'],
  [
    'on a day that does not exist',
    { schedule: '0 0 30 2 *', duration: '1h' },
    '2027-01-05T12:00Z',
    undefined,
  ],
  ['in a zone that does not exist', { ...EVENINGS, timeZone: 'Mars/Base' }, '2027-01-05T12:00Z', undefined],
])('a window %s', ([, window, now, opening]) => {
  expect(nextOpening(window, Date.parse(now))).toMatchObject(
    opening ? { value: Date.parse(opening) } : { ok: false },
  );
});
