import { isCancel } from '@freshet/api';
import { sortableMessageId, type TimerRecord } from '@freshet/bus';
import { type TimerMessage, timeOf } from './timer-message.ts';

const STATES: TimerRecord['state'][] = ['waiting', 'firing', 'ended'];

/**
 * The next state of a named timer, or nothing if it stays as it is. `time` is that of the message, if there is one.
 * So a message overtakes a request exactly if it was stored before the request's time, however late it is handled.
 */
export function nextRecord(
  record: TimerRecord | undefined,
  time: number,
  message?: TimerMessage,
): TimerRecord | undefined {
  if (record?.state === 'firing') return { state: 'ended', id: record.id };
  if (record?.state === 'waiting' && record.at <= time) {
    return { state: 'firing', id: record.id, request: record.request };
  }
  if (!message || isApplied(message, record)) return undefined;

  const { id, body } = message;
  if (isCancel(body)) return { state: 'ended', id, count: record?.state === 'waiting' ? 1 : 0 };
  const at = timeOf(body);
  return at > time ? { state: 'waiting', id, at, request: body } : { state: 'firing', id, request: body };
}

export function isApplied({ id }: TimerMessage, record: TimerRecord | undefined): boolean {
  return record !== undefined && sortableMessageId(id) <= sortableMessageId(record.id);
}

/** Of two records of one timer, the later has the greater rank. */
export function rankOf({ id, state }: TimerRecord): string {
  return `${sortableMessageId(id)}${STATES.indexOf(state)}`;
}
