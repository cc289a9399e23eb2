import { dueRequest } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { STREAMS, TIMED_SUBJECT } from './topology.ts';

const timedCopy = z.object({ id: z.string().regex(/^[\d-]+$/), at: z.int(), request: dueRequest });

/** A timed request, kept in JetStream until it has fired. `id` is that of its message on freshet.requeue. */
export type TimedCopy = z.infer<typeof timedCopy>;

export function keepTimedCopy(bus: Bus, copy: TimedCopy): Promise<void> {
  return bus.publish(TIMED_SUBJECT, copy, { id: copy.id });
}

export function decodeTimedCopy({ data }: Delivery): TimedCopy | undefined {
  return decode(timedCopy, data);
}

/** Whether the broker has lost its copies since this time, by its own clock. */
export async function timedCopiesLostSince(bus: Bus, time: number): Promise<boolean> {
  await bus.ensureStreams();
  return Date.parse((await bus.manager.streams.info(STREAMS.timed.name)).created) > time;
}
