import { abbreviate } from '@freshet/api';
import * as z from 'zod';
import type { BoundedStream } from './bounded-stream.ts';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { storedMessage } from './stored.ts';
import { timedCopy } from './timed.ts';
import { isWrongSequence, STREAMS, TIMERS_SUBJECT } from './topology.ts';

export const timerRecord = z.discriminatedUnion('state', [
  timedCopy.extend({ state: z.literal('waiting') }),
  timedCopy.omit({ at: true }).extend({ state: z.literal('firing') }),
  // `count` is set if a cancel ended it, and is the answer to that cancel.
  timedCopy.pick({ id: true }).extend({ state: z.literal('ended'), count: z.int().optional() }),
]);

/** The state of one timerId. `id` is that of the last message on freshet.requeue that was applied to it. */
export type TimerRecord = z.infer<typeof timerRecord>;

/** What the stream has for a timer. `seq` and `bytes` are 0 if that is nothing. */
export interface StoredRecord {
  record?: TimerRecord;
  seq: number;
  bytes: number;
}

/** A timerId is any text, so a digest stands for it in subjects and in Redis. */
export function timerKey(namespace: string | undefined, timerId: string): string {
  return abbreviate([namespace ?? '', timerId], 32);
}

export function decodeTimerRecord({
  subject,
  data,
}: Pick<Delivery, 'subject' | 'data'>): { key: string; record: TimerRecord } | undefined {
  const record = decode(timerRecord, data);
  return record && { key: subject.slice(TIMERS_SUBJECT.length + 1), record };
}

export async function readTimerRecord(bus: Bus, key: string): Promise<StoredRecord> {
  const stored = await storedMessage(bus, STREAMS.timers.name, { last_by_subj: `${TIMERS_SUBJECT}.${key}` });
  if (!stored) return { seq: 0, bytes: 0 };
  return { record: decode(timerRecord, stored.data), seq: stored.seq, bytes: stored.data.length };
}

/**
 * Gives nothing if another scheduler has replaced the record first. Only a record that grows needs room, so a full
 * stream stops no timer from firing or being cancelled.
 */
export async function replaceTimerRecord(
  bus: Bus,
  stream: BoundedStream,
  key: string,
  { seq: replaces, bytes: bytesBefore }: StoredRecord,
  record: TimerRecord,
): Promise<StoredRecord | undefined> {
  const bytes = Buffer.byteLength(JSON.stringify(record));
  const publisher = bytes > bytesBefore ? stream : bus;
  try {
    return { record, bytes, seq: await publisher.publish(`${TIMERS_SUBJECT}.${key}`, record, { replaces }) };
  } catch (error) {
    if (isWrongSequence(error)) return undefined;
    throw error;
  }
}
