import { expect, test } from 'vitest';
import { ANNOTATIONS, type ObjectMeta } from '../resources/objects.ts';
import { DAY, SECOND } from '../text/duration.ts';
import { annotationOf } from './field-ownership.ts';
import { isLooping, nextWakeMark, wakeDelay, type WakeMark, wakeMarkOf } from './wake-mark.ts';

const START = Date.parse('2027-01-01T00:00:00Z');
const KEY = annotationOf('rule', ANNOTATIONS.wokenFor);
const OBJECT: ObjectMeta = { name: 'xr', uid: 'u', resourceVersion: '1' };

const markIn = (text: string): WakeMark => wakeMarkOf('rule', { ...OBJECT, annotations: { [KEY]: text } });

/** Wakes an object as early as is allowed, for changes that each come `gapMs` after the last wake-up. */
function wakeRepeatedly(times: number, gapMs: number): { delays: number[]; object: ObjectMeta; now: number } {
  const delays: number[] = [];
  let object = OBJECT;
  let now = START;
  for (let version = 1; version <= times; version++) {
    const delay = wakeDelay(wakeMarkOf('rule', object), now + gapMs);
    delays.push(delay / SECOND);
    now += gapMs + delay;
    object = { ...object, annotations: nextWakeMark('rule', object, String(version), now) };
  }
  return { delays, object, now };
}

test('a loop backs off to one wake-up a minute', () => {
  expect(wakeRepeatedly(14, 0).delays).toEqual([0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 60, 60, 60]);
});

test('a Secret that changes every 15 s is never held back', () => {
  expect(new Set(wakeRepeatedly(100, 15 * SECOND).delays)).toEqual(new Set([0]));
});

test('a loop is reported between its wake-ups, and forgotten once it has ended', () => {
  const { object, now } = wakeRepeatedly(2000, 0);
  const mark = wakeMarkOf('rule', object);
  expect([0, 65, 71].map((seconds) => isLooping(mark, now + seconds * SECOND))).toEqual([true, true, false]);
  const later = now + 71 * SECOND;
  expect(nextWakeMark('rule', object, '9000', later)).toEqual({ [KEY]: `u/9000/1/${later}` });
});

test('a short burst is no loop', () => {
  const { object, now } = wakeRepeatedly(7, 0);
  expect(isLooping(wakeMarkOf('rule', object), now)).toBe(false);
});

test.for([
  ['of an earlier release', 'u/42', '42'],
  ['of another object', `other/42/20/${START}`, '0'],
  ['from the future', `u/42/20/${START + DAY}`, '42'],
  ['with other things than numbers', 'u/42/Infinity/soon', '42'],
] as const)('a mark %s holds nothing back', ([, text, secretVersion]) => {
  const mark = markIn(text);
  expect([mark.secretVersion, wakeDelay(mark, START), isLooping(mark, START)]).toEqual([
    secretVersion,
    0,
    false,
  ]);
});
