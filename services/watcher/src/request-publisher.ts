import { bookkeepingOf, keyOf, pendingRequestOf, uniteDemands, uniteRequests } from '@freshet/api';
import {
  type Bus,
  type FiredRequest,
  isWrongSequence,
  type PublishOptions,
  publishWork,
  type RequestedWork,
  requestedWork,
  type WorkHints,
} from '@freshet/bus';
import { KeyedMutex, sleep } from '@freshet/runtime';
import { Bursts } from './bursts.ts';
import type { Caches } from './caches.ts';
import { demandsOf, tellsRequestsApart } from './demands.ts';
import type { Match } from './list-by-selector.ts';
import type { Metrics } from './metrics.ts';
import { type BrokerClock, dueTimeOf, ticketIfCovers } from './request-timing.ts';
import { hintsFor } from './work-hints.ts';

interface Circumstances extends Pick<WorkHints, 'burst'>, Pick<PublishOptions, 'replaces'> {
  queued?: RequestedWork;
  isRepeat?: boolean;
}

/** Publishes work in the requested lane. Each method resolves with the sequence of the work that serves the request. */
export class RequestPublisher {
  readonly #bursts = new Bursts();
  /** A new message replaces the queued one, so it must have read that one's requests and demands. */
  readonly #mutex = new KeyedMutex();

  constructor(
    private readonly bus: Bus,
    private readonly caches: Caches,
    private readonly clock: BrokerClock,
    private readonly metrics: Metrics,
  ) {}

  request(object: Match, fired: FiredRequest, { isRepeat = false } = {}): Promise<number> {
    return this.#mutex.run(keyOf(object), async () => {
      const burst = (!isRepeat && this.#bursts.count(object.uid, fired.time)) || undefined;
      // Most objects have nothing queued, so publishing on that condition saves the read. A NATS cluster may remember
      // the id of a message that it has refused, and would drop the second try.
      if (!isRepeat && !burst && !this.bus.connection.info?.cluster) {
        try {
          return await this.#request(object, fired, { replaces: 0 });
        } catch (error) {
          if (!isWrongSequence(error)) throw error;
        }
      }
      return this.#request(object, fired, { queued: await requestedWork(this.bus, object), isRepeat, burst });
    });
  }

  /** For a request from the history, which may have been served already, or have been fired early. */
  async replay(object: Match, fired: FiredRequest): Promise<number> {
    await sleep(this.clock.earliness(fired, performance.now()));
    return this.request(object, fired, { isRepeat: true });
  }

  /** For requests since this time that the history has lost, any of which may have named the object. */
  replayLost(object: Match, since: number): Promise<number> {
    return this.#mutex.run(keyOf(object), async () => {
      const queued = await requestedWork(this.bus, object);
      const demands = uniteDemands(queued?.demands, { all: Date.now() });
      return this.#publish(object, { demands, requests: queued?.requests }, { id: `lost-${since}` });
    });
  }

  // A request that is delivered twice makes no second piece of work. The broker drops that by its id, but forgets
  // ids after ten minutes or a restart. Then the first is still in the queue, or the status has it.
  async #request(
    object: Match,
    fired: FiredRequest,
    { queued, isRepeat, burst, replaces }: Circumstances,
  ): Promise<number> {
    const cached = this.caches.catalog.get(keyOf(object));
    const isUnited =
      fired.request.rotate !== undefined || (cached !== undefined && tellsRequestsApart(cached));
    const pending = pendingRequestOf(fired.request, dueTimeOf(fired));
    const isListed = queued?.requests.some(({ requestId }) => requestId === pending.requestId);
    const served = cached?.metadata.uid === object.uid ? bookkeepingOf(cached.status).served : undefined;
    // Work for a later request may ask for less, and while it is queued it can still take this one's reason along.
    const later =
      isUnited || pending.expects
        ? []
        : [isRepeat && (isListed || !pending.reason) ? queued : undefined, served];
    const covering = [...[queued, served].filter((work) => work?.fired?.seq === fired.seq), ...later];
    const [ticket] = covering.flatMap((work) => ticketIfCovers(work, fired) ?? []);
    if (ticket !== undefined) return ticket;

    const { id, seq, time, request, askedAt = time } = fired;
    const notBefore = Date.parse(request.at ?? '') || undefined;
    const dueAt = Math.max(askedAt, notBefore ?? 0);
    const demands = isUnited
      ? uniteDemands(
          queued?.demands,
          demandsOf(fired, cached, (ref) => this.caches.backend(ref)),
        )
      : undefined;
    const requests = uniteRequests(queued?.requests, [pending]);
    return this.#publish(
      object,
      { notBefore, burst, fired: { seq, time }, dueAt, demands, requests },
      { id, replaces },
    );
  }

  async #publish(object: Match, hints: WorkHints, { id, replaces }: PublishOptions): Promise<number> {
    const cached = this.caches.catalog.get(keyOf(object));
    const ticket = await publishWork(
      this.bus,
      { ...(cached && hintsFor(cached, this.caches)), ...hints, lane: 'requested', object },
      { id: `${id}-${object.uid}`, replaces },
    );
    this.metrics.work.inc({ lane: 'requested' });
    return ticket;
  }
}
