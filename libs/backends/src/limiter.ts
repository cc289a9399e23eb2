import { formatTime, HOUR, type Limits, SECOND, SyncFailure } from '@freshet/api';
import {
  type Backpressure,
  type HttpReply,
  RateLimiter,
  retryAfterMs,
  Semaphore,
  sleep,
} from '@freshet/runtime';

const DEFAULT_PAUSE_MS = SECOND;
const MAX_PAUSE_MS = HOUR;
/** A pause this short is sat out. A longer one fails the sync, so that the status says what is going on. */
const MAX_SILENT_PAUSE_MS = 10 * SECOND;
/** A request that would wait no longer than this for the rate limit may as well begin. */
const NEGLIGIBLE_WAIT_MS = 100;
/** A sync spends most of its time on Kubernetes if the backend answers within this. */
const QUICK_REPLY_MS = 250;

export interface RequestBounds {
  deadlineMs: number;
  backpressure: Backpressure;
}

export interface LimiterOptions {
  /** Shared by the limiters of one backend's logins. */
  quota?: Quota;
  /** Hears of each pause that the backend asks for. */
  onPause?: (ms: number) => void;
  /** Hears of each request that was made, with the status of its reply if a whole one came. */
  onRequest?: (status: number | undefined) => void;
}

/** What a backend's `limits` allow, and how much of it is in use. */
export class Quota {
  readonly slots: Semaphore;
  readonly rate: RateLimiter;
  readonly pending = new Set<object>();

  constructor({ concurrency, requestsPerSecond }: Limits) {
    this.slots = new Semaphore(concurrency);
    this.rate = new RateLimiter(SECOND / requestsPerSecond);
  }
}

/** Holds every request of one login to the backend's limits, and to the pauses that it asks for. */
export class BackendLimiter {
  readonly #quota: Quota;
  readonly #pending = new Set<object>();
  #pausedUntil = 0;
  #wasLastReplyQuick = false;

  constructor(
    private readonly limits: Limits,
    private readonly options: LimiterOptions = {},
  ) {
    this.#quota = options.quota ?? new Quota(limits);
  }

  /** How many requests are open or waiting. */
  get pending(): number {
    return this.#pending.size;
  }

  /** How many syncs it can serve at once now, so that each begins its read, or fails, within about a second. */
  get capacity(): number {
    const { concurrency, requestsPerSecond } = this.limits;
    const { rate, pending } = this.#quota;
    const pause = this.#pauseLeft();
    if (pause > MAX_SILENT_PAUSE_MS) return Infinity;
    const isBusy = pause > 0 || rate.wait() > NEGLIGIBLE_WAIT_MS || pending.size >= concurrency;
    const syncs = this.#wasLastReplyQuick ? 2 * concurrency : concurrency;
    return isBusy ? 0 : Math.min(syncs, this.pending + requestsPerSecond);
  }

  async send(
    request: (bounds: RequestBounds) => Promise<HttpReply>,
    ofJob: Backpressure,
  ): Promise<HttpReply> {
    const ticket = {};
    const counts = [this.#pending, this.#quota.pending];
    for (const pending of counts) pending.add(ticket);
    const releaseSlot = await this.#quota.slots.acquire();
    const release = (): void => {
      releaseSlot();
      for (const pending of counts) pending.delete(ticket);
    };
    // A reply that waits for memory gives up its slot, which the sync that holds the memory may need.
    const backpressure: Backpressure = (bytes) => {
      const wait = ofJob(bytes);
      if (wait) release();
      return wait;
    };
    try {
      await this.#waitToStart();
      return await this.#exchange(request({ deadlineMs: this.limits.timeoutMs, backpressure }));
    } finally {
      release();
    }
  }

  /** The backend has said that it is getting too much. */
  backOff(ms = DEFAULT_PAUSE_MS): void {
    this.pause(ms);
    this.options.onPause?.(Math.min(ms, MAX_PAUSE_MS));
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + Math.min(ms, MAX_PAUSE_MS));
  }

  /** Fails during a pause that is too long to sit out. */
  checkAvailable(): void {
    const ms = this.#pauseLeft();
    if (ms <= MAX_SILENT_PAUSE_MS) return;
    throw new SyncFailure(
      'BackendUnavailable',
      `the backend has asked for a pause until ${formatTime(Date.now() + ms)}; Freshet goes on then. Lower limits.requestsPerSecond if it happens often`,
      ms,
    );
  }

  #pauseLeft(): number {
    return Math.ceil(this.#pausedUntil - performance.now());
  }

  // A start that was reserved before a pause is reserved anew, or all would fall together at its end.
  async #waitToStart(): Promise<void> {
    do {
      this.checkAvailable();
      if (this.#pauseLeft() > 0) await sleep(this.#pauseLeft());
      const wait = this.#quota.rate.reserve();
      if (wait > 0) await sleep(wait);
    } while (this.#pauseLeft() > 0);
  }

  async #exchange(answer: Promise<HttpReply>): Promise<HttpReply> {
    const began = performance.now();
    const reply = await answer.catch((error: unknown) => {
      this.#wasLastReplyQuick = false;
      this.options.onRequest?.(undefined);
      throw error;
    });
    this.#wasLastReplyQuick = performance.now() - began < QUICK_REPLY_MS;
    this.options.onRequest?.(reply.status);
    const asked = reply.status === 429 || reply.status >= 500 ? retryAfterMs(reply) : undefined;
    if (asked !== undefined || reply.status === 429) this.backOff(asked);
    return reply;
  }
}
