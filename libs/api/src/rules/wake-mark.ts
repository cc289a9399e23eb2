/**
 * The annotation in which an object remembers the newest Secret that a rule has woken it for, and how often it was
 * woken lately. Its value is `uid/version/count/time`. Earlier releases write and read only the first two parts.
 */
import { ANNOTATIONS, type ObjectMeta } from '../resources/objects.ts';
import { MINUTE, SECOND } from '../text/duration.ts';
import { isFarAhead } from '../text/time.ts';
import { annotationOf } from './field-ownership.ts';

const WAKES_WITHOUT_DELAY = 5;
const MAX_DELAY_MS = MINUTE;
/** Short enough that a Secret which is rotated several times a minute is not taken for a loop. */
const RESET_AFTER_MS = 10 * SECOND;
const WAKES_IN_A_LOOP = 8;

export interface WakeMark {
  /** The version of the Secret that the object was last woken for. '0' for never. */
  secretVersion: string;
  /** How many wake-ups in a row came soon after the one before. */
  count: number;
  /** When the last of them was. */
  time: number;
}

/** Resource versions are decimal numbers of any length, from one counter for all kinds in one etcd. */
export function compareVersions(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}

/** A mark that was copied from another object, or restored from another cluster, does not count. */
export function wakeMarkOf(rule: string, { uid, annotations }: ObjectMeta): WakeMark {
  const parts = annotations?.[annotationOf(rule, ANNOTATIONS.wokenFor)]?.split('/') ?? [];
  const [, secretVersion, count, time] = parts[0] === uid ? parts : [];
  return { secretVersion: secretVersion || '0', count: wholeNumberIn(count), time: wholeNumberIn(time) };
}

/** The annotation that records a wake-up at `now` for this version of a Secret. */
export function nextWakeMark(
  rule: string,
  object: ObjectMeta,
  secretVersion: string,
  now: number,
): Record<string, string> {
  const count = recentWakes(wakeMarkOf(rule, object), now) + 1;
  return { [annotationOf(rule, ANNOTATIONS.wokenFor)]: [object.uid, secretVersion, count, now].join('/') };
}

/** How long a wake-up for a changed Secret must still wait. A wake-up on request never waits. */
export function wakeDelay(mark: WakeMark, now: number): number {
  return recentWakes(mark, now) < WAKES_WITHOUT_DELAY ? 0 : Math.max(0, backoffEnd(mark) - now);
}

/** Whether the object is woken so often that its wake-ups probably cause the changes that wake it. */
export function isLooping(mark: WakeMark, now: number): boolean {
  return recentWakes(mark, now) >= WAKES_IN_A_LOOP;
}

// Whoever may edit the object can edit its mark, and a time in the future would hold back every wake-up until then.
function recentWakes(mark: WakeMark, now: number): number {
  return isFarAhead(mark.time, now) || now > backoffEnd(mark) + RESET_AFTER_MS ? 0 : mark.count;
}

function backoffEnd({ count, time }: WakeMark): number {
  const doublings = count - WAKES_WITHOUT_DELAY;
  return doublings < 0 ? time : time + Math.min(SECOND * 2 ** doublings, MAX_DELAY_MS);
}

function wholeNumberIn(text = ''): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : 0;
}
