import {
  backendsOf,
  type Bookkeeping,
  bookkeepingOf,
  conditionOf,
  earliest,
  expiryOf,
  MIN_GAP_BETWEEN_READS,
  MINUTE,
  pollAfter,
  pollingOf,
  requeueAtOf,
  rereadAt,
  SECOND,
  type SecretSync,
  type Surroundings,
} from '@freshet/api';
import { idOf } from '../kept/values.ts';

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

/** The next read of an object that is not failing. A source whose value is kept has no part in the default interval. */
export function plannedRead(
  { metadata, spec }: SecretSync,
  book: Bookkeeping,
  around: Surroundings,
): number | undefined {
  const { attempt = 0, deadline, kept, requests } = book;
  const stored = kept ? spec.sources.filter((source) => !(idOf(source) in kept.written)) : spec.sources;
  const backends = backendsOf({ metadata, spec: { sources: stored } }).flatMap(
    (ref) => around.backend(ref) ?? [],
  );
  return earliest([
    pollAfter(metadata.uid, attempt, pollingOf(spec, backends)),
    deadline,
    kept?.replaceAt,
    rereadAt(requests, attempt),
  ]);
}

/** The planned read, or the requeue-at annotation's if that is sooner and has not had its read. Infinity for none. */
export function nextSyncAt({ metadata, status }: SecretSync): number {
  const { planned = Infinity, attempt = 0 } = bookkeepingOf(status);
  const next = Math.min(planned, requeueAtOf(metadata.annotations, attempt) ?? Infinity);
  return Math.max(next, attempt + MIN_GAP_BETWEEN_READS);
}

export function unreportedExpiryOf({ status }: SecretSync): number {
  return conditionOf(status, 'Expired')?.status === 'True' ? Infinity : (expiryOf(status) ?? Infinity);
}

/** When something is due that needs no read: reporting the expiry, a restart, the upkeep of leases, or what was refused. */
export function nextFollowUpAt(sync: SecretSync): number {
  const { owedRestart, workloadCheck, owedClearing, kept } = bookkeepingOf(sync.status);
  const owed = [owedRestart, workloadCheck, owedClearing, kept?.renewal, kept?.cleanup].map(
    (entry) => entry?.at,
  );
  return earliest([unreportedExpiryOf(sync), ...owed]) ?? Infinity;
}
