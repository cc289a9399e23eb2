import { isFarAhead, MINUTE, type WorkId } from '@freshet/api';
import type { FiredRequest } from '@freshet/bus';

/** A broker whose clock is further behind than this is the one that is wrong. */
const MAX_EARLINESS_MS = MINUTE;

const timeAskedFor = ({ request }: FiredRequest): number => Date.parse(request.at ?? '') || 0;

/** A read that serves the request begins after this time. */
export const dueTimeOf = (fired: FiredRequest): number => Math.max(fired.time, timeAskedFor(fired));

/**
 * Finds the requests that a scheduler with a fast clock has fired early. Such a one cannot wait in the work queue:
 * the object's next request would take its place there, and be read before this one's time. The broker's clock
 * decides, since all replicas share it.
 */
export class BrokerClock {
  /** The newest stamp on a message, and when we saw it. Counting on from there never overtakes the broker. */
  #latest = { time: 0, seenAt: 0 };

  /** How long to hold the request back. `now` is by a monotonic clock. */
  earliness(fired: FiredRequest, now: number): number {
    if (fired.time > this.#latest.time) this.#latest = { time: fired.time, seenAt: now };
    const at = timeAskedFor(fired);
    if (at - fired.time > MAX_EARLINESS_MS) return 0;
    return Math.max(0, at - this.#latest.time - (now - this.#latest.seenAt));
  }
}

/** The work's ticket, if it is for this request, or for one that fired after this one's time. */
export function ticketIfCovers(
  work: Omit<WorkId, 'time'> | undefined,
  fired: FiredRequest,
): number | undefined {
  // A status can be forged, and one that claimed to have served the future would swallow every request.
  if (!work?.fired || isFarAhead(work.fired.time, Date.now())) return undefined;
  const { seq, time } = work.fired;
  const isSame = seq === fired.seq && time === fired.time;
  // The time as well, because a stream that was recreated counts from 1 again.
  const isLater = seq > fired.seq && time >= dueTimeOf(fired);
  return isSame || isLater ? work.seq : undefined;
}
