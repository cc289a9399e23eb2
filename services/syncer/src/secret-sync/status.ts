/** Every status that Freshet writes comes from this file. */
import {
  ANNOTATIONS,
  type Bookkeeping,
  bookkeepingOf,
  describeTarget,
  formatTime,
  type InputVersions,
  isFailing,
  isSuspended,
  lastWriteTo,
  newestDemand,
  ownBookkeeping,
  planNextRead,
  planRetry,
  READY_REASONS,
  readyOf,
  type SecretSync,
  type SecretSyncStatus,
  type Surroundings,
  targetVersion,
} from '@freshet/api';
import { restartStateOf } from '../delivery/restarts.ts';
import type { Attempt } from './attempt.ts';
import { conditionsOf, type Findings } from './conditions.ts';
import type { FollowUpResults } from './follow-up.ts';
import { nextFollowUpAt, nextSyncAt, plannedRead, repairsAfter, unreportedExpiryOf } from './schedule.ts';

export function statusAfterAttempt(
  sync: SecretSync,
  attempt: Attempt,
  results: FollowUpResults,
  around: Surroundings,
): SecretSyncStatus {
  const { trigger, workId, inputs, demands, requests, began, ended, outcome, lag } = attempt;
  const { metadata, status } = sync;
  const before = bookkeepingOf(status);
  const timing = { uid: metadata.uid, began, ended, backoffs: backoffsAfter(attempt, before) };
  const lagging = lag?.result === 'repeated' ? lag.requests : undefined;
  const unanswered = outcome.result === 'failed' ? requests : lagging;
  const book: Bookkeeping = {
    ...lasting(before),
    attempt: began,
    kept: results.kept,
    demands: outcome.result === 'failed' && newestDemand(demands) > 0 ? demands : undefined,
    requests: unanswered?.length ? unanswered : undefined,
    repairs: trigger === 'drift' ? repairsAfter(before, began) : undefined,
    served: trigger === 'request' ? workId : before.served,
  };
  const attempted: SecretSyncStatus = {
    ...status,
    lastHandledRequeue: metadata.annotations?.[ANNOTATIONS.requeue] || status?.lastHandledRequeue,
  };

  if (outcome.result === 'failed') {
    const { reason, message } = outcome.failure;
    const seen = { ...inputs, obstacle: reason === 'TargetConflict' ? inputs.obstacle : undefined };
    const plan = planNextRead({ ...timing, failure: outcome.failure });
    return settled(
      sync,
      attempted,
      { ...book, ...plan, seen },
      { ready: { reason, message }, ...results },
      ended,
    );
  }

  const { written, deadlines, expiresAt, reads, memos, warnings } = outcome;
  const ids = [...new Set(reads.flatMap((read) => read.ids ?? []))];
  const sources = reads.flatMap(({ source: { key }, version }) => (key ? { key, version } : []));
  const { name, revision, mergedKeys } = written;
  const isDeleted = written.uid === undefined;
  // The first Secret restarts no workload, however long the sources were empty before it.
  const hasExisted = !isDeleted || written.changedKeys !== undefined || lastWriteTo(sync) !== undefined;
  const synced: SecretSyncStatus = {
    ...attempted,
    lastSync: formatTime(began),
    lastChange: written.changedKeys ? formatTime(ended) : status?.lastChange,
    expiresAt: optionalTime(expiresAt),
    ids: ids.length > 0 ? ids : undefined,
    sources: sources.length > 0 ? sources : undefined,
  };
  const { planned: deadline, backoffs } = planNextRead({ ...timing, ...deadlines });
  const newBook: Bookkeeping = {
    ...book,
    deadline,
    backoffs,
    planned: plannedRead(sync, { ...book, deadline }, around),
    seen: {
      ...inputs,
      credentials: outcome.followsCredentials ? inputs.credentials : undefined,
      unwatched: undefined,
      obstacle: undefined,
      target: targetVersion(sync, written.facts),
    },
    written: hasExisted
      ? { kind: sync.spec.target?.kind, name, revision, mergedKeys, isDeleted: isDeleted || undefined }
      : undefined,
    memos,
    idsSince: ids.some((id) => !status?.ids?.includes(id)) ? workId.time : undefined,
  };
  const [reason, summary] = isDeleted
    ? ([
        'SecretDeleted',
        `The sources give no keys, so there is no ${describeTarget(sync)} until they do`,
      ] as const)
    : (['Synced', `${describeTarget(sync)} is up to date`] as const);
  const message = [lag?.message ?? summary, ...warnings].join('. ');
  return settled(sync, synced, newBook, { ready: { reason, message }, ...results }, ended);
}

/**
 * After what needs no read: an expiry, a new requeue-at, or `secrets`, which are new versions of sources with the
 * same values. It accounts for no other change, so a read that is owed stays owed.
 */
export function statusWithoutRead(
  { metadata, spec, status }: SecretSync,
  now: number,
  { secrets, ...findings }: Findings & { secrets?: string } = {},
): SecretSyncStatus {
  const book = bookkeepingOf(status);
  const seen = book.seen && { ...book.seen, secrets: secrets ?? book.seen.secrets };
  const observed = { metadata: { ...metadata, generation: status?.observedGeneration }, spec, status };
  return settled(observed, { ...status }, { ...book, seen }, findings, now);
}

/** The same after a follow-up, which also accounts for the backends' policies, a lifted suspension and renewed leases. */
export function statusAfterFollowUp(
  sync: SecretSync,
  { secrets, backends, settings, grants, limits }: InputVersions,
  results: FollowUpResults,
  around: Surroundings,
): SecretSyncStatus {
  const now = Date.now();
  const before = bookkeepingOf(sync.status);
  const book = { ...before, kept: results.kept, suspension: undefined };
  if (book.seen?.settings === undefined) book.isPlanFixed = true;
  book.seen &&= { ...book.seen, backends, settings, grants, limits };
  if (!isFailing(sync.status) && !book.isPlanFixed) book.planned = plannedRead(sync, book, around);
  const expiresAt = optionalTime(results.expiresAt) ?? sync.status?.expiresAt;
  return statusWithoutRead({ ...sync, status: { ...sync.status, expiresAt, internal: book } }, now, {
    secrets,
    ready: before.suspension?.ready,
    ...results,
  });
}

/** What a request that gets no read leaves in the status, so that it stays owed. */
type OwedRequest = Pick<Bookkeeping, 'served' | 'demands' | 'requests'>;

export function statusWhenSuspended(sync: SecretSync, now: number, request?: OwedRequest): SecretSyncStatus {
  const message = 'Nothing is read or written; unset spec.suspend to resume';
  return settled(
    sync,
    { ...sync.status },
    { ...lasting(bookkeepingOf(sync.status)), ...request },
    { ready: { reason: 'Suspended', message } },
    now,
  );
}

/** Unlike the object's own suspension, it keeps the plan, so that lifting it reads only what is owed. */
export function statusWhenBackendSuspends(
  sync: SecretSync,
  by: string,
  now: number,
  request?: OwedRequest,
): SecretSyncStatus {
  const { metadata, status } = sync;
  const book = bookkeepingOf(status);
  const { reason, message = '' } = (book.suspension ? book.suspension.ready : readyOf(status)) ?? {};
  const isUpToDate = !request && status?.observedGeneration === metadata.generation;
  const standing = [...READY_REASONS, 'Expired' as const].find((candidate) => candidate === reason);
  const ready = isUpToDate && standing ? { reason: standing, message } : undefined;
  const remedy = 'unset its suspend or suspendKeys to resume';
  return settled(
    sync,
    { ...status },
    { ...book, ...request, suspension: { by, ready } },
    {
      ready: { reason: 'Suspended', message: `${by} is suspended, so nothing is read or written; ${remedy}` },
    },
    now,
  );
}

/** What holds until something replaces it, whatever becomes of an attempt. */
function lasting(book: Bookkeeping): Bookkeeping {
  const { served, written, owedClearing, memos, kept, demands, requests } = book;
  return { served, written, owedClearing, memos, kept, demands, requests };
}

// Only waiting in vain lengthens the wait: a burst of requests during an outage must not delay the recovery.
function backoffsAfter({ trigger }: Attempt, { backoffs = 0 }: Bookkeeping): number {
  if (trigger === 'retry' || trigger === 'schedule') return backoffs + 1;
  return trigger === 'spec' ? 1 : Math.max(backoffs, 1);
}

function settled(
  sync: SecretSync,
  facts: SecretSyncStatus,
  book: Bookkeeping,
  findings: Findings,
  now: number,
): SecretSyncStatus {
  const { generation, annotations, uid } = sync.metadata;
  const { uncleared } = findings;
  const { owedRestart, workloadCheck } = findings.restart ?? restartStateOf(sync);
  const owedClearing = uncleared?.length
    ? { targets: uncleared, ...planRetry(uid, book.owedClearing, now) }
    : undefined;
  const internal = ownBookkeeping({
    ...book,
    owedRestart,
    workloadCheck,
    owedClearing: uncleared ? owedClearing : book.owedClearing,
    requeueAt: annotations?.[ANNOTATIONS.requeueAt],
  });
  const status = {
    ...facts,
    observedGeneration: generation,
    conditions: conditionsOf(sync, { ...facts, internal }, findings, now),
    internal,
  };
  const after = { ...sync, status };
  const next = isSuspended(after)
    ? unreportedExpiryOf(after)
    : Math.min(nextSyncAt(after), nextFollowUpAt(after));
  return { ...status, nextSync: optionalTime(Number.isFinite(next) ? next : undefined) };
}

function optionalTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : formatTime(time);
}
