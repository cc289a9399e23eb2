/** When an object of any kind is read next. The engine, the check of a forged status and the command line all ask here. */
import { hash } from 'node:crypto';
import { ANNOTATIONS, type ObjectMeta } from '../resources/objects.ts';
import type { Owed } from '../resources/kept-status.ts';
import type { SyncFailure } from '../resources/status.ts';
import { nextTimeOf } from '../text/cron.ts';
import { HOUR, MINUTE, SECOND } from '../text/duration.ts';
import { earliest, parseTime } from '../text/time.ts';
import type { Polling } from './interval.ts';

const MAX_JITTER = 0.1;
export const MIN_GAP_BETWEEN_READS = SECOND;
const MAX_BACKOFF = 5 * MINUTE;
const MAX_BACKOFF_UNTIL_SOMEONE_ACTS = HOUR;

/** The times that a successful read sets. */
export interface Deadlines extends Polling {
  refreshAt?: readonly number[];
  expiresAt?: readonly number[];
}

export interface LastRead extends Deadlines {
  uid: string;
  began: number;
  ended: number;
  /** How many attempts in a row will have backed off, if this one has to. Default: 1. */
  backoffs?: number;
  failure?: Pick<SyncFailure, 'needsPerson' | 'retryAfterMs'>;
}

export interface Plan {
  /** Undefined if only a request or a change causes another read. */
  planned: number | undefined;
  backoffs: number | undefined;
}

export function planNextRead(last: LastRead): Plan {
  const { uid, began, ended, backoffs = 1, failure, interval, cron, refreshAt = [], expiresAt = [] } = last;
  const max = failure?.needsPerson ? MAX_BACKOFF_UNTIL_SOMEONE_ACTS : MAX_BACKOFF;
  const retryAt = (): number =>
    ended +
    Math.max(
      SECOND,
      jittered(uid, Math.min(SECOND * 2 ** (backoffs - 1), max)),
      Math.min(failure?.retryAfterMs ?? 0, MAX_BACKOFF_UNTIL_SOMEONE_ACTS),
    );
  if (failure) return { planned: retryAt(), backoffs };

  const isAhead = (time: number): boolean => time > ended;
  // A backend that keeps naming a time in the past would otherwise be read every second.
  const isBehind = ![...refreshAt, ...expiresAt].every(isAhead);
  const scheduled = cron && nextTimeOf(cron, began);
  const planned = earliest([
    interval === undefined ? undefined : pollTime(uid, began, interval),
    scheduled?.ok ? scheduled.value : undefined,
    ...refreshAt.filter(isAhead),
    ...expiresAt.filter(isAhead).map((expiry) => began + Math.floor(((expiry - began) * 2) / 3)),
    isBehind ? retryAt() : undefined,
  ]);
  return { planned, backoffs: isBehind ? backoffs : undefined };
}

export function pollAfter(uid: string, began: number, polling: Polling): number | undefined {
  return planNextRead({ uid, began, ended: began, ...polling }).planned;
}

/** For what is owed and needs no read, such as a restart that was refused. */
export function planRetry(
  uid: string,
  before: Owed | undefined,
  now: number,
  failure: LastRead['failure'] = { needsPerson: false },
): Owed {
  const tries = (before?.tries ?? 0) + 1;
  return {
    tries,
    at: planNextRead({ uid, began: now, ended: now, backoffs: tries, failure }).planned ?? now,
  };
}

/**
 * Polls that fall on the same whole second are handled as one batch, which costs less processor time. The
 * rounded time stays within the jitter, so a short interval leaves no room for it.
 */
function pollTime(uid: string, began: number, interval: number): number {
  const time = began + jittered(uid, interval);
  if (interval * MAX_JITTER < 2 * SECOND) return time;
  const rounded = time - (time % SECOND);
  return rounded < began + interval * (1 - MAX_JITTER) ? rounded + SECOND : rounded;
}

/** Shortens a wait by a share that is fixed for each object, which spreads objects that were made together. */
function jittered(uid: string, ms: number): number {
  const share = hash('sha256', uid, 'buffer').readUInt32BE() / 2 ** 32;
  return Math.ceil(ms * (1 - MAX_JITTER * share));
}

/** The time in the requeue-at annotation, unless a read has begun since. */
export function requeueAtOf(annotations: ObjectMeta['annotations'], lastAttempt = 0): number | undefined {
  const asked = parseTime(annotations?.[ANNOTATIONS.requeueAt] ?? '');
  return asked.ok && asked.value > lastAttempt ? asked.value : undefined;
}
