import {
  bookkeepingOf,
  conditionOf,
  explain,
  type ObjectEventData,
  attributionsOf,
  parseTime,
  quoteAll,
  readyOf,
  restartProblemOf,
  type SecretSync,
  type SecretSyncStatus,
  type Verdict,
} from '@freshet/api';
import { badRequeueAtNotice, expiryNotice, type Notice, warningNotice } from '@freshet/engine';
import type { SyncWork } from './load.ts';
import type { Attempt } from './outcome.ts';

export function attemptNotice(sync: SecretSync, attempt: Attempt, status: SecretSyncStatus): Notice {
  const { trigger, workId, dueAt, requests, began, ended, outcome } = attempt;
  const { metadata } = sync;
  const { reason = '', message = '' } = readyOf(status) ?? {};
  const served = trigger === 'request' ? workId.seq : undefined;
  const data = {
    ...eventDataOf(sync, status),
    trigger,
    changedKeys: [],
    reason,
    message,
    served,
    requests: attributionsOf(requests),
  };
  const why = explain(requests);
  const explained = (summary: string): string => (why ? `${summary}. ${why}` : summary);
  const normal = (word: string, summary: string): Notice => ({
    kubernetesEvent: { object: metadata, type: 'Normal', reason: word, message: explained(summary) },
  });

  if (outcome.result === 'failed') {
    const before = readyOf(sync.status);
    const isNew = before?.reason !== reason || before.observedGeneration !== metadata.generation;
    const warning = isNew || (served && why) ? warningNotice(metadata, reason, explained(message)) : {};
    return { ...warning, event: { what: 'failed', data }, timing: { began, ended } };
  }

  const { name, revision, changedKeys } = outcome.written;
  const timing = { began, ended, requestDueAt: served && dueAt };
  if (!changedKeys) {
    const answer = why ? normal('Unchanged', `Secret ${name} is unchanged`) : {};
    return { ...answer, event: { what: 'unchanged', data }, timing };
  }
  return {
    ...normal('Changed', `Secret ${name} changed: ${quoteAll(changedKeys) || 'it is empty'}`),
    event: { what: 'changed', data: { ...data, changedKeys } },
    id: `${metadata.uid}-${revision}`,
    timing,
  };
}

/** A request gets an answer even when it gets no read, so that nobody waits for one in vain. */
export function skipNotice({ object, id, requests = [] }: SyncWork, { reason, message }: Verdict): Notice {
  const answer = { served: id.seq, requests: attributionsOf(requests) };
  return {
    event: { what: 'skipped', data: { kind: 'SecretSync', ...object, reason, message, ...answer } },
  };
}

/** What is new in a status, whether or not a sync led to it. */
export function transitionNotices(sync: SecretSync, status: SecretSyncStatus): Notice[] {
  const { metadata, status: before } = sync;
  const notices: Notice[] = [];

  const expired = conditionOf(status, 'Expired');
  if (expired?.status === 'True' && conditionOf(before, 'Expired')?.status !== 'True')
    notices.push(expiryNotice(metadata, eventDataOf(sync, status), expired.message));

  const { requeueAt } = bookkeepingOf(status);
  const time = requeueAt && requeueAt !== bookkeepingOf(before).requeueAt && parseTime(requeueAt);
  if (time && !time.ok) notices.push(badRequeueAtNotice(metadata, time.problem));

  const restarted = restartProblemOf(status);
  if (restarted && restarted.message !== conditionOf(before, 'Restarted')?.message)
    notices.push(warningNotice(metadata, restarted.reason, restarted.message));
  return notices;
}

function eventDataOf(
  { metadata: { namespace, name } }: SecretSync,
  { lastSync, nextSync, expiresAt }: SecretSyncStatus,
): ObjectEventData {
  return { kind: 'SecretSync', namespace, name, lastSync, nextSync, expiresAt };
}
