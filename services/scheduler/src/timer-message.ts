import {
  isCancel,
  MAX_AMENDED_BYTES,
  type Parsed,
  parseRequeue,
  type RequeueMessage,
  type RequeueRequest,
} from '@freshet/api';
import { type StoredDelivery, timerKey } from '@freshet/bus';

/** A message on freshet.requeue that sets, moves or cancels a named timer. */
export interface TimerMessage {
  key: string;
  id: string;
  /** When it was stored, by the broker's clock. */
  time: number;
  body: RequeueMessage & { requestId: string };
}

export function parseDelivery({ data, time, isAmended, requester }: StoredDelivery): Parsed<RequeueMessage> {
  const parsed = parseRequeue(data, time, isAmended ? MAX_AMENDED_BYTES : undefined);
  return parsed.ok && requester ? { ...parsed, value: { requester, ...parsed.value } } : parsed;
}

export function timerMessageOf({ id, time }: StoredDelivery, body: RequeueMessage): TimerMessage | undefined {
  const timerId = isCancel(body) ? body.cancel : body.timerId;
  if (timerId === undefined) return undefined;
  return { key: timerKey(body.namespace, timerId), id, time, body: { requestId: id, ...body } };
}

/** A request with no time is for the past. */
export function timeOf({ at }: RequeueRequest): number {
  return at === undefined ? 0 : Date.parse(at);
}
