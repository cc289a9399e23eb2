import {
  ANNOTATIONS,
  type Bookkeeping,
  bookkeepingOf,
  conditionOf,
  expiryOf,
  type SecretSync,
  earliest,
  MINUTE,
  parseTime,
  SECOND,
} from '@freshet/api';
import { backoffMs, MAX_BACKOFF, MIN_GAP_BETWEEN_READS } from '@freshet/refresh';

const FREE_REPAIRS = 5;
const MAX_REPAIR_GAP = MINUTE;

/** Drift that keeps coming back is a fight with another controller, and each round of it costs a read. */
export function repairAllowedAt({ repairs = 0, attempt = 0 }: Bookkeeping): number {
  if (repairs < FREE_REPAIRS) return 0;
  return attempt + Math.min(SECOND * 2 ** (repairs - FREE_REPAIRS), MAX_REPAIR_GAP);
}

export function repairsAfter({ repairs = 0, attempt = 0 }: Bookkeeping, began: number): number {
  return began - attempt > 2 * MAX_REPAIR_GAP ? 1 : repairs + 1;
}

export function restartRetryAt(uid: string, tries: number, now: number): number {
  return now + backoffMs(uid, tries, MAX_BACKOFF);
}

/** The planned read, or the requeue-at annotation's if that is sooner and has not had its read. Infinity for none. */
export function nextSyncAt({ metadata, spec, status }: SecretSync): number {
  if (spec.suspend) return Infinity;
  const { planned = Infinity, attempt = 0 } = bookkeepingOf(status);
  const asked = parseTime(metadata.annotations?.[ANNOTATIONS.requeueAt] ?? '');
  const next = Math.min(planned, asked.ok && asked.value > attempt ? asked.value : Infinity);
  return Math.max(next, attempt + MIN_GAP_BETWEEN_READS);
}

/** When something is due that needs no read: reporting the expiry, or trying a restart again. */
export function nextChoreAt({ spec, status }: SecretSync): number {
  const expiry = conditionOf(status, 'Expired')?.status === 'True' ? undefined : expiryOf(status);
  const restart = spec.suspend ? undefined : bookkeepingOf(status).owedRestart?.at;
  return earliest([expiry, restart]) ?? Infinity;
}
