/** Every status that Freshet writes comes from this file. */
import {
  ANNOTATIONS,
  type Bookkeeping,
  bookkeepingOf,
  formatTime,
  planNextRead,
  planRetry,
  type SecretSync,
  type SecretSyncStatus,
} from '@freshet/api';
import { conditionsOf, type Findings } from './conditions.ts';
import type { FollowUpResults } from './follow-up.ts';
import type { Attempt } from './outcome.ts';
import { nextFollowUpAt, nextSyncAt, repairsAfter } from './schedule.ts';

export function statusAfterAttempt(
  sync: SecretSync,
  attempt: Attempt,
  results: FollowUpResults,
): SecretSyncStatus {
  const { trigger, workId, inputs, began, ended, outcome } = attempt;
  const { metadata, status } = sync;
  const before = bookkeepingOf(status);
  const timing = { uid: metadata.uid, began, ended, backoffs: backoffsAfter(attempt, before) };
  const book: Bookkeeping = {
    ...lasting(before),
    attempt: began,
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

  const { written, deadlines, expiresAt, ids, memos, warnings } = outcome;
  const { name, revision, mergedKeys } = written;
  const synced: SecretSyncStatus = {
    ...attempted,
    lastSync: formatTime(began),
    lastChange: written.changedKeys ? formatTime(ended) : status?.lastChange,
    expiresAt: optionalTime(expiresAt),
    ids: ids.length > 0 ? ids : undefined,
  };
  const newBook: Bookkeeping = {
    ...book,
    ...planNextRead({ ...timing, ...deadlines }),
    seen: {
      ...inputs,
      credentials: outcome.followsCredentials ? inputs.credentials : undefined,
      obstacle: undefined,
      target: written.version,
    },
    written: { name, revision, mergedKeys },
    memos,
    idsSince: ids.some((id) => !status?.ids?.includes(id)) ? workId.time : undefined,
  };
  const message = [`Secret ${name} is up to date`, ...warnings].join('. ');
  return settled(sync, synced, newBook, { ready: { reason: 'Synced', message }, ...results }, ended);
}

/**
 * After what needs no read: an expiry, a follow-up, a new requeue-at, or `secrets`, which are new versions of sources
 * with the same values. It accounts for no other change, so a read that is owed stays owed.
 */
export function statusWithoutRead(
  { metadata, spec, status }: SecretSync,
  now: number,
  { secrets, ...results }: FollowUpResults & { secrets?: string } = {},
): SecretSyncStatus {
  const book = bookkeepingOf(status);
  const seen = book.seen && { ...book.seen, secrets: secrets ?? book.seen.secrets };
  const observed = { metadata: { ...metadata, generation: status?.observedGeneration }, spec, status };
  return settled(observed, { ...status }, { ...book, seen }, results, now);
}

export function statusWhenSuspended(sync: SecretSync, now: number): SecretSyncStatus {
  const message = 'Nothing is read or written; unset spec.suspend to resume';
  return settled(
    sync,
    { ...sync.status },
    lasting(bookkeepingOf(sync.status)),
    { ready: { reason: 'Suspended', message } },
    now,
  );
}

/** What holds until something replaces it, whatever becomes of an attempt. */
function lasting({ served, written, owedRestart, owedClearing, memos }: Bookkeeping): Bookkeeping {
  return { served, written, owedRestart, owedClearing, memos };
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
  const { restart, uncleared } = findings;
  const owedRestart = restart?.failed.length
    ? { revision: restart.revision, ...planRetry(uid, book.owedRestart, now) }
    : undefined;
  const owedClearing = uncleared?.length
    ? { targets: uncleared, ...planRetry(uid, book.owedClearing, now) }
    : undefined;
  const internal: Bookkeeping = {
    ...book,
    owedRestart: restart || !sync.spec.restart?.length ? owedRestart : book.owedRestart,
    owedClearing: uncleared ? owedClearing : book.owedClearing,
    requeueAt: annotations?.[ANNOTATIONS.requeueAt],
  };
  const status = {
    ...facts,
    observedGeneration: generation,
    conditions: conditionsOf(sync, facts, findings, now),
    internal,
  };
  const after = { ...sync, status };
  const next = Math.min(nextSyncAt(after), nextFollowUpAt(after));
  return { ...status, nextSync: optionalTime(Number.isFinite(next) ? next : undefined) };
}

function optionalTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : formatTime(time);
}
