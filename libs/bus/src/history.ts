import { type CloudEvent, DUE_STREAM, dueRequest, type DueRequest, EVENTS_STREAM } from '@freshet/api';
import { DeliverPolicy } from 'nats';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, messageId } from './delivery.ts';
import { storedMessage } from './stored.ts';
import { ensureConsumer, QUEUES } from './topology.ts';

export interface FiredRequest {
  request: DueRequest;
  /** The identity of its message on freshet.due. */
  id: string;
  /** When it fired, by the broker's clock. */
  time: number;
}

/** The requests that a watcher was given last, back to `spanMs` before the newest, oldest first. */
export async function lastFiredRequests(bus: Bus, spanMs: number, max: number): Promise<FiredRequest[]> {
  await ensureConsumer(bus.manager, QUEUES.due);
  const { delivered } = await bus.manager.consumers.info(DUE_STREAM, QUEUES.due.consumer);
  const { state } = await bus.manager.streams.info(DUE_STREAM);
  const oldest = Math.max(state.first_seq, delivered.stream_seq - max + 1, 1);
  const found: FiredRequest[] = [];
  for (let seq = Math.min(delivered.stream_seq, state.last_seq); seq >= oldest; seq--) {
    const stored = await storedMessage(bus, DUE_STREAM, { seq });
    if (!stored) continue;
    const time = stored.time.getTime();
    if (time < (found[0]?.time ?? time) - spanMs) break;
    const request = decode(dueRequest, stored.data);
    if (request) found.push({ request, id: messageId(time, seq), time });
  }
  return found.toReversed();
}

/** Follows the events from a time on, or from now. It has subscribed by the time that it resolves. */
export async function followEvents(bus: Bus, since?: number): Promise<AsyncIterable<CloudEvent>> {
  await bus.ensureStreams();
  const start =
    since === undefined
      ? { opt_start_seq: (await bus.manager.streams.info(EVENTS_STREAM)).state.last_seq + 1 }
      : { deliver_policy: DeliverPolicy.StartTime, opt_start_time: new Date(since).toISOString() };
  const consumer = await bus.jetstream.consumers.get(EVENTS_STREAM, start);
  const messages = await consumer.consume();
  return (async function* (): AsyncGenerator<CloudEvent> {
    for await (const { data } of messages) {
      const event = decodeEvent(data);
      if (event) yield event;
    }
  })();
}

export function decodeEvent(data: Uint8Array): CloudEvent | undefined {
  return decode(envelope, data) as CloudEvent | undefined;
}

// Loose, so that the events of a newer release pass through whole.
const envelope = z.looseObject({ type: z.string(), time: z.iso.datetime(), data: z.looseObject({}) });
