import { isCancel, MAX_AMENDED_BYTES, parseRequeue, requestIdIn, type RequeueMessage } from '@freshet/api';
import { decodeTimedCopy, type Delivery, type Disposition } from '@freshet/bus';
import type { Clock, Logger } from '@freshet/runtime';
import type { Metrics } from './metrics.ts';
import type { NamedTimers } from './named-timers.ts';
import { foundRoom, pauseForRoom, untilNextLook } from './put-off.ts';
import type { RequestStreams } from './request-streams.ts';
import { parseDelivery, timeOf, timerMessageOf } from './timer-message.ts';
import type { RequestTimer, TimerStore } from './timer.ts';

/**
 * Takes requests from freshet.requeue to freshet.due.
 *
 * A timed request waits in two places, so that it survives the loss of either: as a timer in Redis, and as a
 * copy in JetStream that is put off until just after its time. Should both fire, the broker keeps the first.
 * One that has a timerId can still change, and is left to NamedTimers.
 *
 * A request for which the next stream has no room stays where it is. In the end freshet.requeue fills up, and
 * the broker refuses the producer.
 */
export class Requests {
  constructor(
    private readonly streams: RequestStreams,
    private readonly timers: TimerStore,
    private readonly named: NamedTimers,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {}

  async onRequeue(delivery: Delivery): Promise<Disposition> {
    const { id, data, count } = delivery;
    const parsed = parseDelivery(delivery);
    if (!parsed.ok) {
      const rejection = { requestId: requestIdIn(data) ?? id, message: parsed.problem };
      await this.streams.reject(id, rejection);
      this.metrics.requests.inc({ result: 'rejected' });
      this.log.warn({ requestId: rejection.requestId }, `rejected a request: ${parsed.problem}`);
      return 'done';
    }

    const request = parsed.value;
    const at = isCancel(request) ? 0 : timeOf(request);
    const isTimed = at > this.clock.now();
    if (!(await foundRoom(this.#takeUp(delivery, request, isTimed)))) {
      // At its time it needs no copy any more, so a request that is held back is still punctual.
      return { againInMs: Math.min(pauseForRoom(count), isTimed ? at - this.clock.now() : Infinity) };
    }
    this.metrics.requests.inc({ result: isCancel(request) ? 'cancel' : isTimed ? 'timed' : 'immediate' });
    this.log.debug({ request: { requestId: id, ...request } }, 'accepted a request');
    return 'done';
  }

  #takeUp(delivery: Delivery, body: RequeueMessage, isTimed: boolean): Promise<void> {
    const message = timerMessageOf(delivery, body);
    if (message) return this.named.onMessage(message);
    const { id } = delivery;
    const request = { ...body, requestId: body.requestId ?? id };
    return isTimed
      ? this.streams.keepCopy({ id, at: timeOf(request), request })
      : this.streams.fire(id, request);
  }

  async onCopy(delivery: Delivery): Promise<Disposition> {
    const copy = decodeTimedCopy(delivery);
    if (!copy) return 'done';
    if (copy.at <= this.clock.now()) {
      const hasFired = await foundRoom(this.streams.fire(copy.id, copy.request));
      return hasFired ? 'done' : { againInMs: pauseForRoom(delivery.count) };
    }
    const isArmed = await this.#arm({
      ...copy,
      kind: 'request',
      copy: { seq: delivery.seq, time: delivery.time },
    });
    return { againInMs: untilNextLook(copy.at - this.clock.now(), isArmed) };
  }

  async onTimer({ id, request, copy }: RequestTimer): Promise<void> {
    const fate = await this.streams.fateOfCopy(id, copy);
    if (fate !== 'fired') await this.streams.fire(id, request);
    if (fate === 'waiting') await this.streams.removeCopy(copy);
  }

  async #arm(timer: RequestTimer): Promise<boolean> {
    if (!this.timers.available) return false;
    try {
      await this.timers.add(timer);
      return true;
    } catch (error) {
      this.log.warn(
        { error, requestId: timer.request.requestId },
        'cannot add a timer; the copy in NATS stands in',
      );
      return false;
    }
  }
}

/** Requests that will be rejected count as a tenant of their own, under a name that no namespace can have. */
export function namespaceOfRequeue({ data, time }: Delivery): string | undefined {
  const parsed = parseRequeue(data, time, MAX_AMENDED_BYTES);
  return parsed.ok ? parsed.value.namespace : '(rejected)';
}
