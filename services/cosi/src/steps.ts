/** What is due for an access and when, and what each step leaves in its state. */
import {
  ANNOTATIONS,
  earliest,
  MIN_GAP_BETWEEN_READS,
  type ObjectMeta,
  parseTime,
  planNextRead,
  planRetry,
  requeueAtOf,
  type SyncFailure,
  type Trigger,
} from '@freshet/api';
import type { NotedRequest, State } from './state.ts';

const REMEMBERED_REQUESTS = 16;

export type Annotations = ObjectMeta['annotations'];

export type Step = { at: number } & (
  | { action: 'grant'; trigger: Trigger }
  | { action: 'inspect' }
  | { action: 'expire' }
  | { action: 'reject'; text: string; problem: string }
);

export interface Renewal {
  changedKeys: string[];
  expiresAt: number | undefined;
  revisions: Record<string, string>;
}

export interface Attempt {
  trigger: Trigger;
  began: number;
  ended: number;
  /** As they were before the grant. What has been asked since then is still owed. */
  before: { state: State; annotations: Annotations };
  outcome: Renewal | SyncFailure;
}

export function nextGrant(
  state: State,
  annotations: Annotations = {},
): Extract<Step, { action: 'grant' }> | undefined {
  const { attempt = 0, requests = [] } = state;
  const token = annotations[ANNOTATIONS.requeue];
  const reasons: [Trigger, number | undefined][] = [
    ['annotation', token && token !== state.lastHandledRequeue ? 0 : undefined],
    ['request', earliest(requests.map(({ owedAt }) => owedAt))],
    ['annotation', requeueAtOf(annotations, attempt)],
    [state.backoffs ? 'retry' : 'schedule', state.planned],
  ];
  const first = earliest(reasons.map(([, at]) => at));
  const [trigger] = reasons.find(([, at]) => at === first) ?? [];
  if (first === undefined || !trigger) return undefined;
  return { action: 'grant', trigger, at: Math.max(first, attempt + MIN_GAP_BETWEEN_READS) };
}

export function nextStep(state: State, annotations: Annotations, canExpire: boolean): Step | undefined {
  const text = annotations?.[ANNOTATIONS.requeueAt];
  if (text && text !== state.rejectedRequeueAt) {
    const asked = parseTime(text);
    if (!asked.ok) return { action: 'reject', at: 0, text, problem: asked.problem };
  }
  const grant = nextGrant(state, annotations);
  const inspectAt = canExpire && !state.inspected ? (state.inspection?.at ?? 0) : Infinity;
  if (inspectAt < (grant?.at ?? Infinity)) return { action: 'inspect', at: inspectAt };
  const { expiresAt, reportedExpiry } = state;
  const expiresFirst =
    expiresAt !== undefined && expiresAt !== reportedExpiry && expiresAt < (grant?.at ?? Infinity);
  return expiresFirst ? { action: 'expire', at: expiresAt } : grant;
}

export function withRequest(state: State, request: NotedRequest & { owedAt: number }): State {
  const others = state.requests ?? [];
  // An old request can be forgotten if the grant for this one serves it too.
  const kept = others.filter(
    ({ owedAt = 0 }, index) => index > others.length - REMEMBERED_REQUESTS || owedAt > request.owedAt,
  );
  return { ...state, requests: [...kept, request] };
}

/** The requests that a grant serves if it begins at this time. */
export function requestsServedBy({ requests = [] }: State, began: number): NotedRequest[] {
  return requests.filter(({ owedAt = 0 }) => owedAt <= began);
}

export function afterInspection(state: State, expiresAt: number | undefined, now: number): State {
  const plan = planNextRead({ uid: state.uid, began: now, ended: now, expiresAt: listOf(expiresAt) });
  const planned = earliest([state.planned, plan.planned]);
  return { ...state, inspected: true, inspection: undefined, expiresAt, planned };
}

export function afterFailedInspection(state: State, failure: SyncFailure, now: number): State {
  const { reason, message } = failure;
  return { ...state, reason, message, inspection: planRetry(state.uid, state.inspection, now, failure) };
}

export function afterAttempt(state: State, { began, ended, before, outcome }: Attempt): State {
  const { uid } = state;
  const backoffs = (state.backoffs ?? 0) + 1;
  const requests = state.requests?.map((request) => {
    const { key, attribution } = request;
    if (!requestsServedBy(before.state, began).some((served) => served.key === key)) return request;
    return outcome instanceof Error ? { key, attribution } : { key };
  });
  const lastHandledRequeue = before.annotations?.[ANNOTATIONS.requeue] ?? state.lastHandledRequeue;
  const tried = { ...state, attempt: began, requests, lastHandledRequeue };
  if (outcome instanceof Error) {
    const { reason, message } = outcome;
    return { ...tried, reason, message, ...planNextRead({ uid, began, ended, backoffs, failure: outcome }) };
  }
  return {
    ...tried,
    reason: 'Synced',
    message: "The driver's current credentials are stored",
    inspected: true,
    inspection: undefined,
    lastSync: began,
    expiresAt: outcome.expiresAt,
    reported: outcome.revisions,
    ...planNextRead({ uid, began, ended, backoffs, expiresAt: listOf(outcome.expiresAt) }),
  };
}

function listOf(time: number | undefined): number[] {
  return time === undefined ? [] : [time];
}
