import { bookkeepingOf, keyOf, uniteDemands } from '@freshet/api';
import { type Bus, type FiredRequest, publishWork, requestedWork, type WorkHints } from '@freshet/bus';
import { sleep } from '@freshet/runtime';
import { Bursts } from './bursts.ts';
import type { Caches } from './caches.ts';
import { demandsOf, tellsRequestsApart } from './demands.ts';
import type { Match } from './list-by-selector.ts';
import type { Metrics } from './metrics.ts';
import { type BrokerClock, ticketIfCovers } from './request-timing.ts';
import { hintsFor } from './work-hints.ts';

/** Publishes work in the requested lane. Each method resolves with the sequence of the work that serves the request. */
export class RequestPublisher {
  readonly #bursts = new Bursts();
  readonly #publishing = new Map<string, Promise<number>>();

  constructor(
    private readonly bus: Bus,
    private readonly caches: Caches,
    private readonly clock: BrokerClock,
    private readonly metrics: Metrics,
  ) {}

  // A request that is delivered twice makes no second piece of work. The broker drops that by its id, but forgets
  // ids after ten minutes or a restart. Then the first is still in the queue, or the status has it.
  request(object: Match, fired: FiredRequest, { isRepeat = false } = {}): Promise<number> {
    return this.#oneAtATime(object, async () => {
      const cached = this.caches.catalog.get(keyOf(object));
      const isUnited =
        fired.request.rotate !== undefined || (cached !== undefined && tellsRequestsApart(cached));
      const queued = isRepeat || isUnited ? await requestedWork(this.bus, object) : undefined;
      const served = cached?.metadata.uid === object.uid ? bookkeepingOf(cached.status).served : undefined;
      // A later request may have asked for less.
      const covering = [queued, served].filter((work) => !isUnited || work?.fired?.seq === fired.seq);
      const [ticket] = covering.flatMap((work) => ticketIfCovers(work, fired) ?? []);
      if (ticket !== undefined) return ticket;

      const { id, seq, time, request, askedAt = time } = fired;
      const notBefore = Date.parse(request.at ?? '') || undefined;
      const dueAt = Math.max(askedAt, notBefore ?? 0);
      const burst = this.#bursts.count(object.uid, time) || undefined;
      const demands = isUnited
        ? uniteDemands(
            queued?.demands,
            demandsOf(fired, cached, (ref) => this.caches.backend(ref)),
          )
        : undefined;
      return this.#publish(object, { notBefore, burst, fired: { seq, time }, dueAt, demands }, id);
    });
  }

  /** For a request from the history, which may have been served already, or have been fired early. */
  async replay(object: Match, fired: FiredRequest): Promise<number> {
    await sleep(this.clock.earliness(fired, performance.now()));
    return this.request(object, fired, { isRepeat: true });
  }

  /** For requests since this time that the history has lost, any of which may have named the object. */
  replayLost(object: Match, since: number): Promise<number> {
    return this.#oneAtATime(object, async () => {
      const demands = uniteDemands((await requestedWork(this.bus, object))?.demands, { all: Date.now() });
      return this.#publish(object, { demands }, `lost-${since}`);
    });
  }

  // A new message replaces the queued one, so it must have read that one's demands.
  async #oneAtATime(object: Match, publish: () => Promise<number>): Promise<number> {
    const key = keyOf(object);
    const publishing = (this.#publishing.get(key) ?? Promise.resolve(0)).then(publish, publish);
    this.#publishing.set(key, publishing);
    return publishing.finally(() => this.#publishing.get(key) === publishing && this.#publishing.delete(key));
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
