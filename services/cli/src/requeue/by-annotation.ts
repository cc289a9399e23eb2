/** Requests for a user who cannot reach NATS. An annotation asks, and the status answers. */
import { randomUUID } from 'node:crypto';
import {
  ANNOTATIONS,
  bookkeepingOf,
  concernsSecretSyncs,
  type DueRequest,
  formatTime,
  isFailing,
  isSuspended,
  keyOf,
  MINUTE,
  readyOf,
  requeueAtOf,
  type RequeueRequest,
  SECOND,
  type SecretSync,
} from '@freshet/api';
import { type ObjectResult, succeeded, type WaitOptions, type WaitResult } from '@freshet/client';
import { isTransient, SECRET_SYNCS } from '@freshet/kube';
import { mapInOrder, sleep } from '@freshet/runtime';
import type { Cluster } from '../cluster.ts';

const CALLS_AT_ONCE = 8;

export interface Annotated {
  request: DueRequest;
  /** As the patch left them. */
  syncs: SecretSync[];
}

/** The flag that asks for more than an annotation can say, if there is one. */
export function flagNeedingNats(request: RequeueRequest): string | undefined {
  const flags = {
    '--id': request.id,
    '--backend': request.backend,
    '--cluster-backend': request.clusterBackend,
    '--kind': !concernsSecretSyncs(request),
    '--rotate': request.rotate,
    '--timer-id': request.timerId,
    '--source-version': request.version,
  };
  return Object.entries(flags).find(([, isGiven]) => isGiven)?.[0];
}

export async function annotate(cluster: Cluster, asked: RequeueRequest): Promise<Annotated> {
  // The user's own requestId may have been used before, and a token that is repeated asks for nothing.
  const token = randomUUID();
  const at = Date.parse(asked.at ?? '') > Date.now() ? asked.at : undefined;
  const annotations = at ? { [ANNOTATIONS.requeueAt]: at } : { [ANNOTATIONS.requeue]: token };
  const syncs = await mapInOrder(
    CALLS_AT_ONCE,
    await matchesOf(cluster, asked),
    async ({ metadata, status }) => {
      const patched = await cluster.patch(SECRET_SYNCS, metadata, { metadata: { annotations } });
      const pending = at && requeueAtOf(metadata.annotations, bookkeepingOf(status).attempt);
      if (pending && pending !== Date.parse(at))
        process.stderr.write(`${keyOf(metadata)}: this replaces its request for ${formatTime(pending)}.\n`);
      return patched;
    },
  );
  return { request: { ...asked, at, requestId: asked.requestId ?? token }, syncs };
}

async function matchesOf(
  cluster: Cluster,
  { namespace, name, selector }: RequeueRequest,
): Promise<SecretSync[]> {
  if (!name) return cluster.list(SECRET_SYNCS, namespace, selector);
  const sync = await cluster.get(SECRET_SYNCS, { namespace, name });
  return sync ? [sync] : [];
}

/** Gives what `requeueAndWait` would, but for the changed keys, which no status has. */
export async function waitForStatuses(
  cluster: Cluster,
  { request: { requestId, at }, syncs }: Annotated,
  { timeoutMs = MINUTE, onProgress }: WaitOptions,
): Promise<WaitResult> {
  const count = syncs.length;
  const due = at && count > 0 ? Date.parse(at) : Date.now();
  // No timer runs for months, and none runs while a laptop sleeps.
  while (Date.now() < due) await sleep(Math.min(due - Date.now(), MINUTE));

  const objects: ObjectResult[] = [];
  const pending = new Set(syncs);
  const look = async (asked: SecretSync): Promise<void> => {
    const now = await cluster.get(SECRET_SYNCS, asked.metadata).catch((error: Error) => {
      if (!isTransient(error.cause)) throw error;
      return asked;
    });
    const answer = answerIn(now, asked, at);
    if (!answer) return;
    pending.delete(asked);
    objects.push(answer);
    onProgress?.(answer, objects.length, count);
  };
  for (let pauseMs = SECOND / 10; ; pauseMs = Math.min(2 * pauseMs, SECOND)) {
    await mapInOrder(CALLS_AT_ONCE, [...pending], look);
    if (pending.size === 0 || Date.now() >= due + timeoutMs) break;
    await sleep(pauseMs);
  }

  const ended = count === 0 ? 'unmatched' : objects.every(succeeded) ? 'synced' : 'failed';
  const outcome = pending.size > 0 ? 'timeout' : ended;
  return { requestId, outcome, count, objects, pending: [...pending].map(identityOf) };
}

/** What has become of the request, judged from the object as it is `now`. Undefined while it waits. */
export function answerIn(
  now: SecretSync | undefined,
  asked: SecretSync,
  at: string | undefined,
): ObjectResult | undefined {
  const object = identityOf(asked);
  if (!now || now.metadata.uid !== asked.metadata.uid)
    return { ...object, result: 'skipped', reason: 'Deleted', message: 'It no longer exists' };
  const { lastSync, lastChange, nextSync, expiresAt, observedGeneration } = now.status ?? {};
  const { reason, message } = readyOf(now.status) ?? {};
  const facts = { ...object, reason, message, lastSync, nextSync, expiresAt };
  if (isSuspended(now))
    return reason === 'Suspended' && observedGeneration === now.metadata.generation
      ? { ...facts, result: 'skipped' }
      : undefined;

  const isServed = at ? (bookkeepingOf(now.status).attempt ?? 0) >= Date.parse(at) : isEchoed(now, asked);
  if (!isServed) return undefined;
  if (isFailing(now.status)) return { ...facts, result: 'failed' };
  const hasChanged = Date.parse(lastChange ?? '') >= Date.parse(lastSync ?? '');
  return { ...facts, result: hasChanged ? 'changed' : 'unchanged' };
}

/** Somebody else may have replaced the token before it was read. The read for theirs began after ours too. */
function isEchoed(now: SecretSync, asked: SecretSync): boolean {
  const echo = now.status?.lastHandledRequeue;
  const tokens = [asked, now].map(({ metadata }) => metadata.annotations?.[ANNOTATIONS.requeue]);
  return echo !== asked.status?.lastHandledRequeue && tokens.includes(echo);
}

function identityOf({ metadata: { namespace, name } }: SecretSync): WaitResult['pending'][number] {
  return { kind: 'SecretSync', namespace, name };
}
