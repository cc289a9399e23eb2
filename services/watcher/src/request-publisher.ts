import { bookkeepingOf, keyOf } from '@freshet/api';
import { type Bus, type FiredRequest, publishWork, requestedWork, type WorkHints } from '@freshet/bus';
import { sleep } from '@freshet/runtime';
import { Bursts } from './bursts.ts';
import type { Caches } from './caches.ts';
import type { Match } from './list-by-selector.ts';
import type { Metrics } from './metrics.ts';
import { type BrokerClock, ticketIfCovers } from './request-timing.ts';
import { hintsFor } from './work-hints.ts';

/** Publishes work in the requested lane. Each method resolves with the sequence of the work that serves the request. */
export class RequestPublisher {
  readonly #bursts = new Bursts();

  constructor(
    private readonly bus: Bus,
    private readonly caches: Caches,
    private readonly clock: BrokerClock,
    private readonly metrics: Metrics,
  ) {}

  // A request that is delivered twice makes no second piece of work. The broker drops that by its id, but forgets
  // ids after ten minutes or a restart. Then the first is still in the queue, or the status has it.
  async request(object: Match, fired: FiredRequest, { isRepeat = false } = {}): Promise<number> {
    const queued = isRepeat ? await requestedWork(this.bus, object) : undefined;
    const cached = this.caches.catalog.get(keyOf(object));
    const served = cached?.metadata.uid === object.uid ? bookkeepingOf(cached.status).served : undefined;
    const ticket = ticketIfCovers(queued, fired) ?? ticketIfCovers(served, fired);
    if (ticket !== undefined) return ticket;

    const { id, seq, time, request, askedAt = time } = fired;
    const notBefore = Date.parse(request.at ?? '') || undefined;
    const dueAt = Math.max(askedAt, notBefore ?? 0);
    const burst = this.#bursts.count(object.uid, time) || undefined;
    return this.#publish(object, { notBefore, burst, fired: { seq, time }, dueAt }, id);
  }

  /** For a request from the history, which may have been served already, or have been fired early. */
  async replay(object: Match, fired: FiredRequest): Promise<number> {
    await sleep(this.clock.earliness(fired, performance.now()));
    return this.request(object, fired, { isRepeat: true });
  }

  /** For requests since this time that the history has lost, any of which may have named the object. */
  replayLost(object: Match, since: number): Promise<number> {
    return this.#publish(object, {}, `lost-${since}`);
  }

  async #publish(object: Match, hints: WorkHints, id: string): Promise<number> {
    const cached = this.caches.catalog.get(keyOf(object));
    const ticket = await publishWork(
      this.bus,
      { ...(cached && hintsFor(cached, this.caches)), ...hints, lane: 'requested', object },
      `${id}-${object.uid}`,
    );
    this.metrics.work.inc({ lane: 'requested' });
    return ticket;
  }
}
