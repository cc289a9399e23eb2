import type { Backend } from '../resources/secret-backend.ts';
import type { SecretSync } from '../resources/secret-sync.ts';
import { bookkeepingOf, expiryOf, isFailing, nextSyncOf } from '../resources/status.ts';
import { DAY } from '../text/duration.ts';
import { isFarAhead } from '../text/time.ts';
import { pollingOf } from './interval.ts';
import { planNextRead } from './next-read.ts';

/** The status does not say when an attempt ended, and none takes this long. */
const LONGEST_ATTEMPT = DAY;

/**
 * Whether Freshet could have planned what the status says. Others can write a status too, and one that puts the
 * next read off, or leaves it out, would otherwise stop the object without a sign.
 */
export function hasCrediblePlan(sync: SecretSync, backends: readonly Backend[], now: number): boolean {
  const { attempt = 0, planned = Infinity } = bookkeepingOf(sync.status);
  const next = Math.max(planned, nextSyncOf(sync.status) ?? Infinity);
  return !isFarAhead(attempt, now) && !isFarAhead(next, latestPlan(sync, backends, attempt));
}

function latestPlan(
  { metadata, spec, status }: SecretSync,
  backends: readonly Backend[],
  began: number,
): number {
  // A leased value has no default interval, and only a read shows whether a value is leased.
  const mayBeLeased = expiryOf(status) !== undefined;
  const { planned = Infinity } = planNextRead({
    uid: metadata.uid,
    began,
    ended: began + LONGEST_ATTEMPT,
    ...pollingOf(spec, mayBeLeased ? [] : backends),
    failure: isFailing(status) ? { needsPerson: true, retryAfterMs: Infinity } : undefined,
  });
  return planned;
}
