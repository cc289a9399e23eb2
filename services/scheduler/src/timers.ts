import { SECOND } from '@freshet/api';
import { batched, type Logger, sleep, within } from '@freshet/runtime';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { BackoffWorker } from './backoff-worker.ts';
import type { Metrics } from './metrics.ts';
import { dueTimerIn, jobIdOf, type SyncTimer, syncTimer, type Timer, type TimerStore } from './timer.ts';

const QUEUE = 'timers';
export const PREFIX = 'freshet';
/** BullMQ waits out an outage instead of failing. */
export const COMMAND_DEADLINE_MS = 3 * SECOND;
const PAGE_SIZE = 32;
const BATCH_SIZE = 128;
const PING_EVERY_MS = 2 * SECOND;
const LASTING_REFUSALS = 3;

/**
 * Timers as BullMQ delayed jobs. A job is never changed: its id holds its time, so adding it twice is adding
 * it once, and schedulers cannot race to replace one. A timer that is no longer wanted is harmless.
 */
export class Timers implements TimerStore {
  readonly #queue: Queue<Timer>;
  readonly #stopping = new AbortController();
  readonly #addInBatch = batched(BATCH_SIZE, (timers: Timer[]) => this.#addAll(timers));
  #worker: BackoffWorker<Timer> | undefined;

  constructor(
    private readonly redis: Redis,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {
    this.#queue = new Queue<Timer>(QUEUE, {
      connection: redis,
      prefix: PREFIX,
      // Nothing reads BullMQ's own event stream.
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: {
        removeOnComplete: true,
        removeOnFail: true,
        attempts: Number.MAX_SAFE_INTEGER,
        backoff: { type: 'fixed', delay: SECOND },
        stackTraceLimit: 0,
      },
    });
    this.#queue.on('error', (error) => this.#report(error));
  }

  get available(): boolean {
    return this.redis.status === 'ready';
  }

  /** Whether Redis answers, and keeps refusing the queue's commands. */
  get isRefused(): boolean {
    return (this.#worker?.refusals ?? 0) >= LASTING_REFUSALS;
  }

  /** Timers that are added at the same moment go to Redis together. */
  async add(timer: Timer): Promise<void> {
    await this.#addInBatch(timer);
  }

  #addAll(timers: readonly Timer[]): Promise<unknown[]> {
    const timestamp = Date.now();
    const jobs = timers.map((timer) => ({
      name: timer.kind,
      data: timer,
      opts: { jobId: jobIdOf(timer), timestamp, delay: Math.max(0, timer.at - timestamp) },
    }));
    return within(COMMAND_DEADLINE_MS, 'Redis', this.#queue.addBulk(jobs));
  }

  async remove(timer: Timer): Promise<void> {
    await within(COMMAND_DEADLINE_MS, 'Redis', this.#queue.remove(jobIdOf(timer)));
  }

  // BullMQ pages by position, and so would skip timers whenever earlier ones fire or are removed.
  async *syncTimers(): AsyncGenerator<SyncTimer[]> {
    const key = this.#queue.toKey('delayed');
    let cursor = '0';
    do {
      const scan = this.redis.zscan(key, cursor, 'MATCH', 'sync-*', 'COUNT', PAGE_SIZE);
      const [next, idsAndScores] = await within(COMMAND_DEADLINE_MS, 'Redis', scan);
      const reads = idsAndScores.filter((_, index) => index % 2 === 0).map((id) => this.#queue.getJob(id));
      const jobs = await within(COMMAND_DEADLINE_MS, 'Redis', Promise.all(reads));
      yield jobs.flatMap((job) => syncTimer.safeParse(job?.data).data ?? []);
      cursor = next;
    } while (cursor !== '0');
  }

  /** By state. Empty while Redis is away, since BullMQ would keep each call until it is back. */
  async count(): Promise<Record<string, number>> {
    if (!this.available) return {};
    const {
      delayed = 0,
      waiting = 0,
      active = 0,
    } = await this.#queue.getJobCounts('delayed', 'waiting', 'active');
    return { waiting: delayed, firing: waiting + active };
  }

  /** A timer whose handler throws fires again. */
  start(fire: (timer: Timer) => Promise<void>): void {
    const process = async ({ data }: { data: unknown }): Promise<void> => {
      const timer = dueTimerIn(data, Date.now());
      if (!timer) return this.log.warn('dropping a job that is no timer, or is not due');
      // Another scheduler, whose clock is ahead, may have promoted the job.
      while (Date.now() < timer.at) await sleep(timer.at - Date.now());
      this.metrics.timerLateness.observe({ kind: timer.kind }, (Date.now() - timer.at) / SECOND);
      await fire(timer);
    };
    this.#worker = new BackoffWorker<Timer>(QUEUE, process, {
      connection: this.redis,
      prefix: PREFIX,
      concurrency: 32,
      lockDuration: 10 * SECOND,
      stalledInterval: 5 * SECOND,
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: SECOND,
    });
    this.#worker.on('error', (error) => this.#report(error));
    void this.#dropSilentConnections();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    if (!this.#worker || !this.available) return;
    await within(COMMAND_DEADLINE_MS, 'Redis', this.#worker.close()).catch((error: unknown) =>
      this.#report(error),
    );
  }

  // A server that hangs, or a network that has gone, closes no socket, so the connection would pass for ready.
  async #dropSilentConnections(): Promise<void> {
    for (const { signal } = this.#stopping; !signal.aborted; await sleep(PING_EVERY_MS, signal)) {
      if (!this.available) continue;
      const { stream } = this.redis;
      // A refusal is an answer too.
      const answer = this.redis.ping().catch(() => {});
      await within(COMMAND_DEADLINE_MS, 'Redis', answer).catch((error: Error) => stream.destroy(error));
    }
  }

  // An outage is logged once, by the connection.
  #report(error: unknown): void {
    if (this.available) this.log.warn({ error }, 'the timer queue failed');
  }
}
