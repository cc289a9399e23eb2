import {
  ANNOTATIONS,
  type Bookkeeping,
  bookkeepingOf,
  type Condition,
  earliest,
  formatTime,
  type InputVersions,
  readyOf,
  type Reason,
  type SecretSync,
  type SecretSyncStatus,
} from '@freshet/api';
import type { Attempt } from './outcome.ts';
import { nextSyncAt, planAfterFailure, planAfterSuccess } from './schedule.ts';

const MAX_MESSAGE_LENGTH = 2048;

/** Every status that Freshet writes comes from this file. */
export function statusAfterAttempt(sync: SecretSync, attempt: Attempt): SecretSyncStatus {
  const { trigger, workId, inputs, began, ended, outcome } = attempt;
  const { metadata, status } = sync;
  const before = bookkeepingOf(status);
  const timing = { uid: metadata.uid, began, ended, backoffs: backoffsAfter(attempt, before) };
  const book: Bookkeeping = {
    attempt: began,
    served: trigger === 'request' ? workId : before.served,
    written: before.written,
  };
  const attempted: SecretSyncStatus = {
    ...status,
    observedGeneration: metadata.generation,
    lastHandledRequeue: metadata.annotations?.[ANNOTATIONS.requeue] || status?.lastHandledRequeue,
  };

  if (outcome.result === 'failed') {
    const { reason, message } = outcome.failure;
    const failed = { ...attempted, conditions: [ready(sync, reason, message, ended)] };
    return scheduled(sync, failed, { ...book, ...planAfterFailure(timing, outcome.failure), seen: inputs });
  }

  const { written, deadlines, ids } = outcome;
  const synced: SecretSyncStatus = {
    ...attempted,
    lastSync: formatTime(began),
    lastChange: written.changedKeys ? formatTime(ended) : status?.lastChange,
    expiresAt: optionalTime(earliest(deadlines.expiresAt)),
    ids: ids.length > 0 ? ids : undefined,
    conditions: [ready(sync, 'Synced', `Secret ${written.name} is up to date`, ended)],
  };
  return scheduled(sync, synced, {
    ...book,
    ...planAfterSuccess(timing, deadlines),
    seen: { ...inputs, credentials: undefined, target: written.version },
    written: { name: written.name, revision: written.revision },
    idsSince: ids.some((id) => !status?.ids?.includes(id)) ? workId.time : undefined,
  });
}

/** After a change that needs no read: a new requeue-at, or a source Secret whose values are the same. */
export function statusAfterNote(sync: SecretSync, inputs: InputVersions): SecretSyncStatus {
  const book = bookkeepingOf(sync.status);
  return scheduled(
    sync,
    { ...sync.status },
    { ...book, seen: book.seen && { ...book.seen, secrets: inputs.secrets } },
  );
}

export function statusWhenSuspended(sync: SecretSync, now: number): SecretSyncStatus {
  const { served, written } = bookkeepingOf(sync.status);
  return {
    ...sync.status,
    observedGeneration: sync.metadata.generation,
    nextSync: undefined,
    conditions: [ready(sync, 'Suspended', 'Nothing is read or written; unset spec.suspend to resume', now)],
    internal: { served, written } satisfies Bookkeeping,
  };
}

// Only waiting in vain lengthens the wait: a burst of requests during an outage must not delay the recovery.
function backoffsAfter({ trigger }: Attempt, { backoffs = 0 }: Bookkeeping): number {
  if (trigger === 'retry' || trigger === 'schedule') return backoffs + 1;
  return trigger === 'spec' ? 1 : Math.max(backoffs, 1);
}

function scheduled({ metadata }: SecretSync, status: SecretSyncStatus, book: Bookkeeping): SecretSyncStatus {
  const requeueAt = metadata.annotations?.[ANNOTATIONS.requeueAt];
  return { ...status, nextSync: optionalTime(nextSyncAt(book, requeueAt)), internal: { ...book, requeueAt } };
}

function ready(sync: SecretSync, reason: Reason, message: string, now: number): Condition {
  const status = reason === 'Synced' ? 'True' : 'False';
  const before = readyOf(sync.status);
  return {
    type: 'Ready',
    status,
    reason,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    observedGeneration: sync.metadata.generation,
    lastTransitionTime: before?.status === status ? before.lastTransitionTime : formatTime(now),
  };
}

function optionalTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : formatTime(time);
}
