import type { Bus } from './bus.ts';
import { storedMessages } from './stored.ts';
import { decodeTimedCopy, type TimedCopy } from './timed.ts';
import { decodeTimerRecord } from './timer-records.ts';
import { STREAMS } from './topology.ts';

/** The timed requests that have yet to fire, with a timerId or without. */
export async function pendingRequests(bus: Bus): Promise<TimedCopy[]> {
  const pending: TimedCopy[] = [];
  for await (const stored of storedMessages(bus, STREAMS.timed.name)) {
    const copy = decodeTimedCopy(stored);
    if (copy) pending.push(copy);
  }
  // A timer that is moved meanwhile is read twice.
  const named = new Map<string, TimedCopy>();
  for await (const stored of storedMessages(bus, STREAMS.timers.name)) {
    const record = decodeTimerRecord(stored)?.record;
    if (record?.state === 'waiting') named.set(stored.subject, record);
    else named.delete(stored.subject);
  }
  return [...pending, ...named.values()];
}
