import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../text/duration.ts';
import { formatTime } from '../text/time.ts';
import { hasCrediblePlan } from './credibility.ts';

const NOW = Date.UTC(2027, 0, 5);
const expiresAt = formatTime(NOW + 90 * DAY);

test.for([
  ['the default interval', { wait: 54 * MINUTE }, true],
  ['a read that is put off', { wait: 2 * HOUR }, false],
  ['no next read', {}, false],
  ['no next read, and no polling', { interval: 'never' }, true],
  ['a plan that nextSync hides from the watcher', { wait: HOUR, nextSync: 'soon' }, false],
  ['a schedule', { wait: 5 * DAY, schedule: '@weekly' }, true],
  ['a time of the schedule that is left out', { wait: 12 * DAY, schedule: '@weekly' }, false],
  ['a lease beside a schedule', { wait: 60 * DAY, expiresAt, schedule: '@weekly' }, false],
  ['a schedule beside an interval', { wait: 5 * DAY, schedule: '@weekly', interval: '1h' }, false],
  ['a lease', { wait: 60 * DAY, expiresAt }, true],
  ['a lease beside an interval', { wait: 60 * DAY, expiresAt, interval: '1h' }, false],
  ['a backoff beyond the interval', { wait: HOUR, interval: '1s', reason: 'Denied' }, true],
  ['a failure that is never retried', { interval: 'never', reason: 'Denied' }, false],
  ['a syncer whose clock is ahead', { wait: 54 * MINUTE, attempt: NOW + MINUTE }, true],
  ['an attempt in the future', { wait: HOUR, attempt: NOW + HOUR }, false],
])('%s', ([, { wait, interval, schedule, reason = 'Synced', attempt = NOW, ...more }, isCredible]) => {
  const planned = wait && attempt + wait;
  const status = {
    nextSync: planned && formatTime(planned),
    conditions: [{ type: 'Ready', reason }],
    internal: { attempt, planned },
    ...more,
  };
  expect(
    hasCrediblePlan(
      { metadata: { uid: 'uid' }, spec: { refresh: { interval, schedule } }, status },
      [{ spec: {} }],
      NOW,
    ),
  ).toBe(isCredible);
});
