/**
 * Requests that could not be matched against a RequeueRule's objects yet. They wait in the work stream, one for
 * each rule and target. No consumer reads them, so they cost nothing while the rule stays broken.
 */
import { createHash } from 'node:crypto';
import { dueRequest, requeueTarget } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';
import { removeStored, storedMessage } from './stored.ts';
import { STREAMS, WORK_SUBJECT } from './topology.ts';

const PREFIX = `${WORK_SUBJECT}.deferred`;
const NO_NAMESPACE = '_';

const deferredRequest = z.object({
  /** The identity of its message on freshet.due. */
  id: z.string(),
  request: dueRequest,
});

export type DeferredRequest = z.infer<typeof deferredRequest>;

/** Where a deferred request is stored. A newer request for the same target takes its place. */
export interface DeferredKey {
  ruleUid: string;
  namespace: string;
  digest: string;
}

export function deferredKeyOf(ruleUid: string, { request }: DeferredRequest): DeferredKey {
  const target = JSON.stringify(requeueTarget.parse(request));
  const digest = createHash('sha256').update(target).digest('base64url');
  return { ruleUid, namespace: request.namespace || NO_NAMESPACE, digest };
}

export async function storeDeferred(
  bus: Bus,
  key: DeferredKey,
  { id, request }: DeferredRequest,
): Promise<void> {
  await bus.publish(subjectOf(key), { id, request });
}

export async function listDeferred(bus: Bus): Promise<DeferredKey[]> {
  const { state } = await bus.manager.streams.info(STREAMS.work.name, { subjects_filter: `${PREFIX}.*.*.*` });
  return Object.keys(state.subjects ?? {}).map((subject) => {
    const [ruleUid = '', namespace = '', digest = ''] = subject.split('.').slice(-3);
    return { ruleUid, namespace, digest };
  });
}

/** Removes the request once `handle` has resolved. One that has taken its place meanwhile stays. */
export async function takeDeferred(
  bus: Bus,
  key: DeferredKey,
  handle: (deferred: DeferredRequest) => Promise<void>,
): Promise<void> {
  const stored = await storedMessage(bus, STREAMS.work.name, { last_by_subj: subjectOf(key) });
  if (!stored) return;
  const deferred = decode(deferredRequest, stored.data);
  if (deferred) await handle(deferred);
  await removeStored(bus, STREAMS.work.name, stored.seq);
}

function subjectOf({ ruleUid, namespace, digest }: DeferredKey): string {
  return `${PREFIX}.${ruleUid}.${namespace}.${digest}`;
}
