import { HOUR, isCancel, MINUTE, SECOND } from '@freshet/api';
import {
  decodeTimerRecord,
  type Delivery,
  type Disposition,
  seqInMessageId,
  type TimerRecord,
} from '@freshet/bus';
import { type Clock, type Logger, Semaphore, within } from '@freshet/runtime';
import type { QueuedMessages } from './queued-messages.ts';
import { ARM_AGAIN_MS, foundRoom, pauseForRoom, untilNextLook } from './put-off.ts';
import type { RequestStreams } from './request-streams.ts';
import { type TimerMessage, timeOf } from './timer-message.ts';
import type { TimerRecords } from './timer-records.ts';
import { isApplied, nextRecord } from './timer-state.ts';
import type { NamedTimer } from './timer.ts';

/** The record of a timer that has ended stops a scheduler that stalled with an older message from applying that. */
const KEEP_ENDED_MS = HOUR;
/** A long queue of requests takes a while to search, and the workers of Redis's jobs have other timers to fire. */
const JOB_DEADLINE_MS = SECOND;

/**
 * Sets, moves, cancels and fires the requests that have a timerId.
 *
 * Before a scheduler applies a message to a timer, or fires it, it applies the earlier messages for that timer that
 * are still queued, whichever scheduler holds them. Applying one twice changes nothing. So the order in the stream
 * decides, and no scheduler waits for another.
 */
export class NamedTimers {
  readonly #onePerTimer = new Semaphore(Infinity, 1);

  constructor(
    private readonly streams: Pick<RequestStreams, 'fire' | 'reportCancel'>,
    private readonly records: TimerRecords,
    private readonly queued: QueuedMessages,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly log: Logger,
  ) {}

  /** Throws a StreamFullError if the message has to wait for room. It counts from the queue all the same. */
  async onMessage(message: TimerMessage): Promise<void> {
    const { key, time, body } = message;
    if (!isCancel(body) && timeOf(body) > this.clock.now()) {
      await this.records.requireRoomToWait().catch(async (error: unknown) => {
        if (!isApplied(message, (await this.records.read(key)).record)) throw error;
      });
    }
    await this.#catchUp(key, time, message);
  }

  /** A record is put off like the copy of any timed request, and so stands in for its job in Redis. */
  async onRecord(delivery: Delivery): Promise<Disposition> {
    const decoded = decodeTimerRecord(delivery);
    if (!decoded) return 'done';
    const { key, record } = decoded;
    if (record.state === 'ended') return this.#keepEnded(key, record, delivery.time);

    const at = record.state === 'waiting' ? record.at : 0;
    if (at > this.clock.now()) {
      const isArmed = await this.records.tellRedis(key, record);
      return { againInMs: untilNextLook(at - this.clock.now(), isArmed) };
    }
    return (await foundRoom(this.#catchUp(key, at))) ? 'done' : { againInMs: pauseForRoom(delivery.count) };
  }

  async onTimer({ key, at }: NamedTimer): Promise<void> {
    const record = await within(JOB_DEADLINE_MS, 'NATS', this.#catchUp(key, at));
    // After a loss of NATS the job is all that would fire the request, so it must not end on a read that failed.
    if (!record && (await this.records.isInRedis(key))) throw new Error('Redis did not give the record');
  }

  async #keepEnded(key: string, record: TimerRecord, endedAt: number): Promise<Disposition> {
    if (!(await this.records.tellRedis(key, record))) return { againInMs: ARM_AGAIN_MS };
    const remaining = endedAt + KEEP_ENDED_MS - this.clock.now();
    if (remaining > 0) return { againInMs: remaining };
    // Without the record, a message from before its end would count as new when it is delivered again.
    return (await this.queued.has(key, endedAt)) ? { againInMs: MINUTE } : 'done';
  }

  /** Brings a timer to its state at `time`, or just after `last`. */
  async #catchUp(key: string, time: number, last?: TimerMessage): Promise<TimerRecord | undefined> {
    const release = await this.#onePerTimer.acquire(key);
    try {
      for await (const earlier of this.queued.of(key, time, last?.id)) {
        await this.#advance(key, earlier.time, earlier);
      }
      return await this.#advance(key, time, last);
    } finally {
      release();
    }
  }

  /** Each step is stored before its effect, and the effect is repeated by whoever finds that step, should this one die. */
  async #advance(key: string, time: number, message?: TimerMessage): Promise<TimerRecord | undefined> {
    let stored = await this.records.read(key);
    for (let next; (next = nextRecord(stored.record, time, message));) {
      if (stored.record?.state === 'firing') await this.streams.fire(stored.record.id, stored.record.request);
      stored = await this.records.replace(key, stored, next);
    }
    const { record } = stored;
    if (record) await this.records.tellRedis(key, record);
    if (!message) return record;
    if (record?.state === 'ended' && record.id === message.id) await this.#answer(message, record.count);
    this.queued.markApplied(message);
    return record;
  }

  async #answer({ id, body }: TimerMessage, count: number | undefined): Promise<void> {
    if (!isCancel(body) || count === undefined) return;
    const { cancel: timerId, ...rest } = body;
    const data = { ...rest, timerId, count, seq: seqInMessageId(id) };
    await this.streams.reportCancel(id, data);
    this.log.info(data, count > 0 ? 'cancelled a request' : 'found no request to cancel');
  }
}

export function namespaceOfRecord(delivery: Delivery): string | undefined {
  const record = decodeTimerRecord(delivery)?.record;
  return record?.state === 'ended' ? undefined : record?.request.namespace;
}
