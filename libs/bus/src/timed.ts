import { dueRequest, epochMs } from '@freshet/api';
import * as z from 'zod';
import type { BoundedStream } from './bounded-stream.ts';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { removeStored, storedMessage } from './stored.ts';
import { STREAMS, TIMED_SUBJECT } from './topology.ts';

export const timedCopy = z.object({
  id: z.string().regex(/^[\d-]{1,64}$/),
  at: epochMs,
  request: dueRequest,
});

/** A timed request, kept in JetStream until it has fired. `id` is that of its message on freshet.requeue. */
export type TimedCopy = z.infer<typeof timedCopy>;

/** Where a copy was stored, and when by the broker's clock. */
export type CopyLocation = Pick<Delivery, 'seq' | 'time'>;

export async function keepTimedCopy(stream: BoundedStream, copy: TimedCopy): Promise<void> {
  await stream.publish(TIMED_SUBJECT, copy, { id: copy.id });
}

export function decodeTimedCopy({ data }: Pick<Delivery, 'data'>): TimedCopy | undefined {
  return decode(timedCopy, data);
}

/** A copy that is gone was either removed when it fired, or lost with its stream. */
export async function fateOfTimedCopy(
  bus: Bus,
  id: string,
  { seq, time }: CopyLocation,
): Promise<'waiting' | 'fired' | 'lost'> {
  const stored = await storedMessage(bus, STREAMS.timed.name, { seq });
  if (stored && decodeTimedCopy(stored)?.id === id) return 'waiting';
  const { created, state } = await bus.manager.streams.info(STREAMS.timed.name);
  return stored || state.last_seq < seq || Date.parse(created) > time ? 'lost' : 'fired';
}

export function removeTimedCopy(bus: Bus, { seq }: CopyLocation): Promise<void> {
  return removeStored(bus, STREAMS.timed.name, seq);
}
