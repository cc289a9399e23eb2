import { HOUR } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';

/** Syncers of all releases listen here, and NATS permissions name it. */
const BROADCAST_SUBJECT = 'freshet.gossip';

const pause = z.object({
  what: z.literal('pause'),
  backend: z.string().max(8192),
  ms: z.number().min(0).max(HOUR),
});

/** Tells all syncers that a backend has asked for a pause. It is not stored: one that misses it is told by the backend. */
export function broadcastPause(bus: Bus, backend: string, ms: number): void {
  if (bus.connected)
    bus.connection.publish(BROADCAST_SUBJECT, JSON.stringify({ what: 'pause', backend, ms }));
}

export function onPause(bus: Bus, listener: (backend: string, ms: number) => void): void {
  bus.connection.subscribe(BROADCAST_SUBJECT, {
    callback(error, message) {
      const heard = error ? undefined : decode(pause, message.data);
      if (heard) listener(heard.backend, heard.ms);
    },
  });
}
