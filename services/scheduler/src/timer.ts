import { epochMs, isFarAhead, objectRef } from '@freshet/api';
import { opaqueHints, timedCopy } from '@freshet/bus';
import * as z from 'zod';

export const syncTimer = z.object({
  kind: z.literal('sync'),
  at: epochMs,
  uid: z.string(),
  object: objectRef,
  hints: opaqueHints,
});

const requestTimer = timedCopy.extend({
  kind: z.literal('request'),
  copy: z.object({ seq: z.int().positive(), time: epochMs }),
});

/** It only says when to look at the record of a timerId, which decides what fires. */
const namedTimer = timedCopy.pick({ id: true, at: true }).extend({
  kind: z.literal('named'),
  key: z.string().regex(/^[\w-]{1,64}$/),
});

const timer = z.discriminatedUnion('kind', [syncTimer, requestTimer, namedTimer]);

export type SyncTimer = z.infer<typeof syncTimer>;
export type RequestTimer = z.infer<typeof requestTimer>;
export type NamedTimer = z.infer<typeof namedTimer>;
export type Timer = z.infer<typeof timer>;

/** Adding a timer twice is adding it once. */
export interface TimerStore {
  readonly available: boolean;
  add(timer: Timer): Promise<void>;
  remove(timer: Timer): Promise<void>;
  /** Those that wait for their time, a page at a time. */
  syncTimers(): AsyncIterable<SyncTimer[]>;
}

export function jobIdOf(timer: Timer): string {
  return timer.kind === 'sync' ? `sync-${timer.uid}-${timer.at}` : `${timer.kind}-${timer.id}`;
}

/**
 * The timer in a job that has come up, unless it is none or its time is far off. Kept, it would fail or hold a
 * worker for ever. Dropping it loses nothing: the sweep stands in for a sync, and the copy for a request.
 */
export function dueTimerIn(data: unknown, now: number): Timer | undefined {
  const found = timer.safeParse(data).data;
  return found && !isFarAhead(found.at, now) ? found : undefined;
}
