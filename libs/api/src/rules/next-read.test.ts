import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SyncFailure } from '../resources/status.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../text/duration.ts';
import { pollingOf } from './interval.ts';
import { planNextRead } from './next-read.ts';

const NOW = Date.UTC(2027, 0, 5);
const timing = (more) => ({ uid: 'uid', began: NOW, ended: NOW, backoffs: 1, ...more });
const afterSuccess = (deadlines, more) => planNextRead({ ...timing(more), ...deadlines });

test.for([
  [undefined, [], undefined],
  ['5m', [], 5 * MINUTE],
  [undefined, [undefined], HOUR],
  [undefined, ['never', '2d', '1d'], DAY],
  ['never', ['1m'], undefined],
  [0, [undefined], undefined],
])('the interval %s over backends with %j is %s', ([interval, defaults, ms]) => {
  const backends = defaults.map((defaultInterval) => ({ spec: { defaultInterval } }));
  expect(pollingOf({ refresh: { interval } }, backends).interval).toBe(ms);
});

test('jitter is stable for an object, spreads objects, and only shortens, by at most a tenth', () => {
  const uids = fc.sample(fc.uuid(), { seed: 1, numRuns: 200 });
  const waits = () => uids.map((uid) => afterSuccess({ interval: HOUR }, { uid }).planned - NOW);
  expect(waits()).toEqual(waits());
  expect(Math.min(...waits()) / HOUR).toBeCloseTo(0.9, 2);
  expect(waits().every((ms) => ms >= 0.9 * HOUR && ms <= HOUR)).toBe(true);
});

test('a poll falls on a whole second if its interval is 20 s or more, and always within the jitter', () => {
  const intervals = fc.integer({ min: SECOND, max: MINUTE });
  const property = fc.property(fc.uuid(), intervals, fc.nat(999), (uid, interval, ms) => {
    const began = NOW + ms;
    const { planned } = afterSuccess({ interval }, { uid, began, ended: began });
    expect(planned - began).toBeGreaterThanOrEqual(0.9 * interval);
    expect(planned - began).toBeLessThanOrEqual(interval);
    expect(interval < 20 * SECOND || planned % SECOND === 0).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.for([
  ['refreshAt', { interval: DAY, refreshAt: [NOW + HOUR] }, NOW + HOUR],
  [
    'two thirds of the way to the expiry',
    { interval: DAY, expiresAt: [NOW + 15 * MINUTE] },
    NOW + 10 * MINUTE,
  ],
  ['a backoff, when a time has passed', { interval: DAY, refreshAt: [NOW - 1] }, NOW + SECOND],
  ['nothing', {}, undefined],
])('the next sync follows %s', ([, deadlines, planned]) => {
  expect(afterSuccess(deadlines).planned).toBe(planned);
});

test.for([
  ['BackendUnavailable', 5 * MINUTE],
  ['Denied', HOUR],
])('%s backs off from a second to %d ms', ([reason, max]) => {
  const wait = (backoffs) =>
    planNextRead(timing({ backoffs, failure: new SyncFailure(reason, '') })).planned - NOW;
  expect(wait(1)).toBe(SECOND);
  expect(wait(4) / wait(3)).toBeCloseTo(2);
  expect(wait(5000)).toBeGreaterThanOrEqual(0.9 * max);
  expect(wait(5000)).toBeLessThanOrEqual(max);
});

test('an object that is broken for a day is tried a few dozen times', () => {
  let tries = 0;
  for (let now = NOW; now < NOW + 24 * HOUR;) {
    now = planNextRead(
      timing({ ended: now, backoffs: ++tries, failure: new SyncFailure('Denied', '') }),
    ).planned;
  }
  expect(tries).toBeGreaterThan(24);
  expect(tries).toBeLessThan(40);
});

test('a backend that answers with the current time is backed off from', () => {
  const { planned } = afterSuccess({ refreshAt: [NOW + 5] }, { ended: NOW + 10, backoffs: 6 });
  expect(planned - NOW).toBeGreaterThan(28 * SECOND);
});
