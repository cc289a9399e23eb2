import {
  bookkeepingOf,
  dueRequest,
  keyOf,
  type ObjectRef,
  requeueTarget,
  type SecretSync,
} from '@freshet/api';
import {
  type Bus,
  decode,
  type Delivery,
  type Disposition,
  type FiredRequest,
  lastFiredRequests,
  publishWork,
  requestedWork,
  seqInMessageId,
  timeInMessageId,
} from '@freshet/bus';
import type { KubeClient } from '@freshet/kube';
import { inGroupsOf, type Logger } from '@freshet/runtime';
import { Bursts } from './bursts.ts';
import type { Caches } from './caches.ts';
import { findMatches, type Match } from './matcher.ts';
import type { Metrics } from './metrics.ts';
import type { Outbox } from './outbox.ts';
import { RecentRequests, REMEMBER_AT_MOST, REMEMBER_MS } from './recent-requests.ts';
import { BrokerClock, ticketIfCovers } from './request-timing.ts';
import type { RuleRequests } from './rules/rule-requests.ts';
import { hintsFor } from './work-hints.ts';

const BATCH_SIZE = 128;
/** With the longest names, that is still well under the 1 MB that a NATS message may have. */
const OBJECTS_IN_AN_EVENT = 1000;

type Ticket = ObjectRef & { kind: string; ticket: number };

async function inBatches(
  matches: readonly Match[],
  publish: (match: Match) => Promise<Ticket>,
): Promise<Ticket[]> {
  const tickets: Ticket[] = [];
  for (const batch of inGroupsOf(BATCH_SIZE, matches))
    tickets.push(...(await Promise.all(batch.map(publish))));
  return tickets;
}

/** Turns each request on freshet.due into work for the objects that it matches. */
export class FanOut {
  readonly #recent = new RecentRequests();
  readonly #bursts = new Bursts();
  readonly #clock = new BrokerClock();

  constructor(
    private readonly bus: Bus,
    private readonly kube: KubeClient,
    private readonly caches: Caches,
    private readonly ruleRequests: RuleRequests,
    private readonly outbox: Outbox,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {}

  /** The request is acknowledged only once all of its work is stored. */
  async onDue({ id, seq, time, count, data, publishedAs }: Delivery): Promise<Disposition> {
    const request = decode(dueRequest, data);
    if (!request) {
      this.log.warn(
        { id },
        'ignoring a message on freshet.due that is no request; publish to freshet.requeue',
      );
      return 'done';
    }
    const fired = { id, seq, time, request, askedAt: timeInMessageId(publishedAs) };
    const againInMs = this.#clock.earliness(fired, performance.now());
    if (againInMs > 0) return { againInMs };
    this.#recent.add(fired);
    const matches = await findMatches(this.kube, this.caches.catalog, request);
    const objects = await inBatches(matches, (match) => this.#request(match, fired, { isRepeat: count > 1 }));
    objects.push(...(await this.ruleRequests.wake(fired)));

    const { requestId } = request;
    const about = {
      requestId,
      ...requeueTarget.parse(request),
      count: objects.length,
      seq: seqInMessageId(publishedAs),
    };
    const [first = [], ...others] = inGroupsOf(OBJECTS_IN_AN_EVENT, objects);
    for (const [index, part] of others.entries()) {
      await this.bus.emit(
        { what: 'matched-part', data: { ...about, objects: part } },
        { id: `matched-${id}-${index}` },
      );
    }
    await this.bus.emit({ what: 'matched', data: { ...about, objects: first } }, { id: `matched-${id}` });
    return 'done';
  }

  onSync(now: SecretSync | undefined, before: SecretSync | undefined): void {
    if (now && bookkeepingOf(now.status).idsSince !== bookkeepingOf(before?.status).idsSince)
      this.#catchUp(now);
  }

  /** Learns what the last leader had handled, in case it stopped before a status that it was waiting for. */
  recall(): void {
    this.outbox.put('recall', async () => {
      const earlier = await lastFiredRequests(this.bus, REMEMBER_MS, REMEMBER_AT_MOST);
      for (const fired of earlier) this.#recent.add(fired);
      if (earlier.length > 0) for (const sync of this.caches.catalog.all()) this.#catchUp(sync);
    });
  }

  #catchUp(sync: SecretSync): void {
    for (const fired of this.#recent.missedBy(sync)) {
      this.outbox.put(`request ${fired.id} ${sync.metadata.uid}`, () => this.#request(sync.metadata, fired));
    }
  }

  // A request that is delivered twice makes no second piece of work. The broker drops that by its id, but forgets
  // ids after ten minutes or a restart. Then the first is still in the queue, or the status has it.
  async #request(object: Match, fired: FiredRequest, { isRepeat = false } = {}): Promise<Ticket> {
    const queued = isRepeat ? await requestedWork(this.bus, object) : undefined;
    const cached = this.caches.catalog.get(keyOf(object));
    const served = cached?.metadata.uid === object.uid ? bookkeepingOf(cached.status).served : undefined;
    const ticket =
      ticketIfCovers(queued, fired) ?? ticketIfCovers(served, fired) ?? (await this.#publish(object, fired));
    return { kind: 'SecretSync', namespace: object.namespace, name: object.name, ticket };
  }

  async #publish(object: Match, { id, seq, time, request, askedAt = time }: FiredRequest): Promise<number> {
    const notBefore = Date.parse(request.at ?? '') || undefined;
    const dueAt = Math.max(askedAt, notBefore ?? 0);
    const burst = this.#bursts.count(object.uid, time) || undefined;
    const cached = this.caches.catalog.get(keyOf(object));
    const hints = cached && hintsFor(cached, this.caches);
    const ticket = await publishWork(
      this.bus,
      { ...hints, lane: 'requested', object, notBefore, burst, fired: { seq, time }, dueAt },
      `${id}-${object.uid}`,
    );
    this.metrics.work.inc({ lane: 'requested' });
    return ticket;
  }
}
