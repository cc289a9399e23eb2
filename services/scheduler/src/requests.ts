import {
  type DueRequest,
  HOUR,
  isCancel,
  MAX_AMENDED_BYTES,
  parseRequeue,
  requestIdIn,
  SECOND,
} from '@freshet/api';
import {
  type CopyLocation,
  decodeTimedCopy,
  type Delivery,
  type Disposition,
  StreamFullError,
  type TimedCopy,
} from '@freshet/bus';
import { backoff, type Clock, type Logger } from '@freshet/runtime';
import type { Metrics } from './metrics.ts';
import type { RequestTimer, TimerStore } from './timer.ts';

/** How long after its time the copy leaves a request to the timer. */
const TIMER_GRACE_MS = SECOND / 2;

/**
 * What Requests needs of the broker. `id` is that of the request's message on freshet.requeue. `fire` and `keepCopy`
 * store one message for each id, and throw a StreamFullError if there is no room.
 */
export interface RequestStreams {
  fire(id: string, request: DueRequest): Promise<void>;
  reject(id: string, rejection: { requestId: string; message: string }): Promise<void>;
  keepCopy(copy: TimedCopy): Promise<void>;
  fateOfCopy(id: string, location: CopyLocation): Promise<'waiting' | 'fired' | 'lost'>;
  removeCopy(location: CopyLocation): Promise<void>;
}

/**
 * Takes requests from freshet.requeue to freshet.due.
 *
 * A timed request waits in two places, so that it survives the loss of either: as a timer in Redis, and as a
 * copy in JetStream that is put off until just after its time. Should both fire, the broker keeps the first.
 *
 * A request for which the next stream has no room stays where it is. In the end freshet.requeue fills up, and
 * the broker refuses the producer.
 */
export class Requests {
  constructor(
    private readonly streams: RequestStreams,
    private readonly timers: TimerStore,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {}

  async onRequeue({ id, data, time, count, isAmended }: Delivery): Promise<Disposition> {
    const parsed = parseRequeue(data, time, isAmended ? MAX_AMENDED_BYTES : undefined);
    if (!parsed.ok) {
      const rejection = { requestId: requestIdIn(data) ?? id, message: parsed.problem };
      await this.streams.reject(id, rejection);
      this.metrics.requests.inc({ result: 'rejected' });
      this.log.warn({ requestId: rejection.requestId }, `rejected a request: ${parsed.problem}`);
      return 'done';
    }

    if (isCancel(parsed.value)) return 'done';
    const request = { ...parsed.value, requestId: parsed.value.requestId ?? id };
    const at = request.at === undefined ? 0 : Date.parse(request.at);
    const isTimed = at > this.clock.now();
    const moving = isTimed ? this.streams.keepCopy({ id, at, request }) : this.streams.fire(id, request);
    if (!(await foundRoom(moving))) {
      // At its time it needs no copy any more, so a request that is held back is still punctual.
      return { againInMs: Math.min(pauseForRoom(count), isTimed ? at - this.clock.now() : Infinity) };
    }
    this.metrics.requests.inc({ result: isTimed ? 'timed' : 'immediate' });
    this.log.debug({ request }, 'accepted a request');
    return 'done';
  }

  async onCopy(delivery: Delivery): Promise<Disposition> {
    const copy = decodeTimedCopy(delivery);
    if (!copy) return 'done';
    if (copy.at <= this.clock.now()) {
      const hasFired = await foundRoom(this.streams.fire(copy.id, copy.request));
      return hasFired ? 'done' : { againInMs: pauseForRoom(delivery.count) };
    }
    // Each delivery adds the timer again, since Redis can lose it without an error.
    const isArmed = await this.#arm({
      ...copy,
      kind: 'request',
      copy: { seq: delivery.seq, time: delivery.time },
    });
    const remaining = copy.at - this.clock.now();
    return {
      againInMs: isArmed ? Math.min(remaining + TIMER_GRACE_MS, HOUR) : Math.min(remaining, 10 * SECOND),
    };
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

async function foundRoom(publishing: Promise<void>): Promise<boolean> {
  try {
    await publishing;
    return true;
  } catch (error) {
    if (error instanceof StreamFullError) return false;
    throw error;
  }
}

function pauseForRoom(deliveries: number): number {
  return backoff(deliveries, SECOND / 2, 20 * SECOND);
}
