import type { SecretSync } from '../resources/secret-sync.ts';
import {
  bookkeepingOf,
  expiryOf,
  isFailing,
  nextSyncOf,
  restartProblemOf,
  type SecretSyncStatus,
} from '../resources/status.ts';
import { DAY } from '../text/duration.ts';
import { isOverdue } from './overdue.ts';

/** The most pressing first. */
export const PROBLEMS = ['expired', 'failing', 'overdue', 'expiring'] as const;
export type Problem = (typeof PROBLEMS)[number];

const EXPIRING_WITHIN_MS = DAY;

/** All that is wrong with an object, in the order of PROBLEMS. */
export function problemsOf(sync: SecretSync, now: number): Problem[] {
  const { status } = sync;
  const timeLeft = (expiryOf(status) ?? Infinity) - now;
  const has: Record<Problem, boolean> = {
    expired: timeLeft <= 0,
    failing: isFailing(status) || restartProblemOf(status) !== undefined,
    overdue: isOverdue(sync, now),
    expiring: timeLeft > 0 && timeLeft < EXPIRING_WITHIN_MS && !isBeingRenewed(sync, now),
  };
  return PROBLEMS.filter((problem) => has[problem]);
}

// A short-lived value is in no danger while each read replaces it, and the next will come in time.
function isBeingRenewed(sync: SecretSync, now: number): boolean {
  const { status } = sync;
  return (
    !isFailing(status) &&
    !isOverdue(sync, now) &&
    (nextSyncOf(status) ?? Infinity) < (expiryOf(status) ?? Infinity) &&
    (isKeptValue(status) || Date.parse(status?.lastChange ?? '') >= Date.parse(status?.lastSync ?? ''))
  );
}

/** Whether the value that expires first is a kept one, which a sync that changes nothing has not tried to replace. */
function isKeptValue(status: SecretSyncStatus | undefined): boolean {
  const { kept } = bookkeepingOf(status);
  return kept !== undefined && kept.otherExpiry !== expiryOf(status);
}
