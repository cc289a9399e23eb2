import {
  bookkeepingOf,
  type Change,
  isFailing,
  isFarAhead,
  isOverdue,
  isServed,
  MIN_GAP_BETWEEN_READS,
  MINUTE,
  readyOf,
  SECOND,
  type SecretSync,
  type Trigger,
  type WorkId,
} from '@freshet/api';
import type { Work } from '@freshet/bus';
import type { Idle } from '@freshet/engine';
import { nextFollowUpAt, nextSyncAt, repairAllowedAt, unreportedExpiryOf } from './schedule.ts';

/** A timer that fires this much too early, as with a skewed clock, waits. One that is earlier still is stale. */
const MAX_EARLINESS = MINUTE;

const BACKEND_FAULTS = ['BackendUnavailable', 'BackendNotFound', 'Denied'];

export interface Situation {
  sync: SecretSync;
  work: Work & { id: WorkId };
  changes: readonly Change[];
  /** The backend that suspends it now, whatever the status says. */
  suspendedBy?: string;
  /** Whether the Secret sources are known to give what they gave at the last sync. */
  sourcesGiveTheSame: boolean;
  /** Set if the namespace's grants have changed: whether they still cover every source. */
  isStillGranted?: boolean;
  areLimitsNew?: boolean;
  /** The target has a write of ours that the status does not know. */
  isUnfinished: boolean;
  /** A request is queued that will finish that write. */
  isLeftToRequest: boolean;
  isStatusUnsaved: boolean;
  now: number;
}

export type Decision =
  | { action: 'sync'; trigger: Trigger }
  | { action: 'suspend' }
  /** Answer a request that gets no read. */
  | { action: 'skip' }
  /** Do what is owed and needs no read, and bring the status up to date. */
  | { action: 'follow up' }
  | Idle;

type Check = (situation: Situation) => Decision | undefined;

const suspended: Check = ({ sync, work, changes, suspendedBy, isStatusUnsaved, now }) => {
  if (!sync.spec.suspend && !suspendedBy) return undefined;
  if (work.lane === 'requested') return { action: 'skip' };
  const untilExpiry = unreportedExpiryOf(sync) - now;
  if (changes.length > 0 || untilExpiry <= 0 || isStatusUnsaved || isOverdue(sync, now))
    return { action: 'suspend' };
  return ifEarly(work, untilExpiry) ?? { action: 'nothing' };
};

const requested: Check = ({ sync, work, now }) => {
  const workId = work.id;
  const { served, attempt = 0 } = bookkeepingOf(sync.status);
  // A mark from the future would swallow every request until then.
  const isForged = served && isFarAhead(served.time, Math.max(now, workId.time));
  if (work.lane !== 'requested' || (isServed(workId, served) && !isForged)) return undefined;
  const burstEnds = work.burst && attempt <= now ? attempt + MIN_GAP_BETWEEN_READS : 0;
  const ms = Math.max(work.notBefore ?? 0, burstEnds) - now;
  return ms > 0 ? { action: 'wait', ms } : { action: 'sync', trigger: 'request' };
};

const resumed: Check = ({ sync }) => {
  const { suspension } = bookkeepingOf(sync.status);
  return suspension && !suspension.ready ? { action: 'sync', trigger: 'backend' } : undefined;
};

const changed: Check = ({ sync, changes, sourcesGiveTheSame }) => {
  // A source that is back as it was may still be what a failure was waiting for, unless that was the backend's.
  const mayEndFailure =
    isFailing(sync.status) && !BACKEND_FAULTS.includes(readyOf(sync.status)?.reason ?? '');
  const isReason = (
    change: Change,
  ): change is Exclude<Change, 'policy' | 'suspension' | 'reschedule' | 'drift'> =>
    !['policy', 'suspension', 'reschedule', 'drift'].includes(change) &&
    (change !== 'source' || !sourcesGiveTheSame || mayEndFailure);
  const trigger = changes.find(isReason);
  return trigger && { action: 'sync', trigger };
};

// A backend's allow, limits or defaultInterval are no reason to read, unless they withdraw a grant or may end a failure.
const policy: Check = ({ sync, changes, isStillGranted, areLimitsNew }) => {
  if (!changes.includes('policy')) return undefined;
  const mayEndFailure =
    isFailing(sync.status) &&
    (isStillGranted !== undefined || (areLimitsNew && readyOf(sync.status)?.reason === 'BackendUnavailable'));
  return isStillGranted === false || mayEndFailure ? { action: 'sync', trigger: 'backend' } : undefined;
};

// A lease does not wait for a repair that is put off, or for a read that would replace it without need.
const renewal: Check = ({ sync, now }) =>
  (bookkeepingOf(sync.status).kept?.renewal?.at ?? Infinity) <= now ? { action: 'follow up' } : undefined;

const drifted: Check = ({ sync, changes, isUnfinished, isLeftToRequest, isStatusUnsaved, now }) => {
  if (!changes.includes('drift')) return undefined;
  // That write is another syncer's, whose status is refused too. Each would repair the other's for ever.
  if (isUnfinished && isStatusUnsaved) return undefined;
  if (isLeftToRequest) return { action: 'wait', ms: SECOND };
  const ms = Math.min(repairAllowedAt(bookkeepingOf(sync.status)), nextSyncAt(sync)) - now;
  return ms > 0 ? { action: 'wait', ms } : { action: 'sync', trigger: 'drift' };
};

const due: Check = ({ sync, now }) => {
  if (nextSyncAt(sync) > now) return undefined;
  const isRetry = isFailing(sync.status) || bookkeepingOf(sync.status).requests !== undefined;
  return { action: 'sync', trigger: isRetry ? 'retry' : 'schedule' };
};

const owed: Check = ({ sync, isStatusUnsaved, now }) =>
  isStatusUnsaved || nextFollowUpAt(sync) <= now ? { action: 'follow up' } : undefined;

const early: Check = ({ sync, work, now }) =>
  ifEarly(work, Math.min(nextSyncAt(sync), nextFollowUpAt(sync)) - now);

function ifEarly(work: Work, ms: number): Decision | undefined {
  return work.lane === 'due' && ms <= MAX_EARLINESS ? { action: 'wait', ms } : undefined;
}

// Nothing is due by now, so a nextSync in the past is wrong, and would bring the sweep back again and again.
const outdated: Check = ({ sync, changes, now }) =>
  changes.length > 0 || isOverdue(sync, now) ? { action: 'follow up' } : undefined;

const CHECKS = [suspended, requested, resumed, changed, policy, renewal, drifted, due, owed, early, outdated];

/** The first check that hits decides. No path to a read exists outside this list. */
export function decide(situation: Situation): Decision {
  for (const check of CHECKS) {
    const decision = check(situation);
    if (decision) return decision;
  }
  return { action: 'nothing' };
}
