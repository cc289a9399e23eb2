import { type Backpressure, type Clock, type Logger, systemClock } from '@freshet/runtime';
import { Fairness } from './fairness.ts';
import type { BackendHint, BackendLoad, Disposition, Job, Result } from './job.ts';
import { MemoryLimiter } from './memory-limiter.ts';
import { Redelivery } from './redelivery.ts';
import { flowOf, isWithinShare, type RunningJob, Usage } from './usage.ts';

/** After this long a waiting job goes back to the broker, which may give it to a replica that is idle. */
const MAX_WAIT_MS = 5000;
/** Jobs stall and backends recover without telling the queue, so it looks again while any job waits. */
const RECHECK_MS = 25;
const BACKLOG = 32;

export interface WorkQueueOptions {
  workers: number;
  log: Pick<Logger, 'error'>;
  /** When it aborts, the waiting jobs go back to the broker. */
  stopping: AbortSignal;
  /** How many jobs may wait. Beyond that, each flow still keeps one. */
  maxWaiting?: number;
  /** How fast one flow's other jobs are delivered again. It should be more than the workers can do. */
  overflowPerSecond?: number;
  loadOf?: (backend: BackendHint) => BackendLoad;
  /** Hears of each job that goes back to the broker without having run. */
  onDeferred?: (cause: 'backend' | 'tenant') => void;
  clock?: Clock;
}

interface WaitingJob {
  job: Job;
  flow: string;
  queuedAt: number;
  task: (backpressure: Backpressure) => Promise<Result>;
  settle: (disposition: Disposition) => void;
}

/**
 * Stands between a broker and the workers, and does all the waiting. A stream is first in, first out, so the only
 * way to reach what is behind one tenant's backlog is to keep taking messages, and to give back those that there is
 * no room for. The broker holds every job until its task is done, so the queue itself has nothing to lose.
 */
export class WorkQueue {
  /** Each flow has its oldest job first. */
  readonly #flows = new Map<string, WaitingJob[]>();
  /** By id, in order of arrival. */
  readonly #waiting = new Map<string, WaitingJob>();
  readonly #running = new Set<RunningJob>();
  readonly #fairness = new Fairness();
  readonly #redelivery: Redelivery;
  readonly #memory: MemoryLimiter;
  readonly #clock: Clock;
  #isRecheckSet = false;

  constructor(private readonly options: WorkQueueOptions) {
    this.#clock = options.clock ?? systemClock;
    this.#redelivery = new Redelivery(this.#clock, options.overflowPerSecond ?? 500);
    this.#memory = new MemoryLimiter(this.#clock);
    options.stopping.addEventListener('abort', () => this.#dispatch());
  }

  /** Whether much work waits for the workers, and not only for a backend. */
  get hasBacklog(): boolean {
    return this.#waiting.size > BACKLOG && this.#usage().workersByNamespace.total > this.options.workers / 8;
  }

  /** Runs the task when it is the job's turn, or resolves without running it if the job has to wait at the broker. */
  run(job: Job, task: (backpressure: Backpressure) => Promise<Result>): Promise<Disposition> {
    return new Promise((settle) => {
      const replaced = this.#waiting.get(job.id);
      if (replaced && replaced.job.since > job.since) return settle({ againInMs: MAX_WAIT_MS });
      // The broker has dropped its message already. Giving that back, and not acknowledging it, is safe either way.
      if (replaced) this.#remove(replaced).settle({ againInMs: 0 });

      const since = replaced?.job.since ?? job.since;
      const waiting = { job, flow: flowOf(job), queuedAt: this.#clock.monotonic(), task, settle };
      const flow = this.#flows.get(waiting.flow) ?? [];
      flow.splice(flow.findLastIndex((other) => other.job.since <= since) + 1, 0, waiting);
      this.#flows.set(waiting.flow, flow);
      this.#waiting.set(job.id, waiting);

      if (flow.length === 1) return this.#dispatch();
      // The newest makes room, so that a job which was given back gets in when it has become the oldest.
      if (!isWithinShare(flow.length - 1, this.#waiting.size - 1, this.options.maxWaiting ?? 1024))
        this.#defer(
          flow.at(-1) ?? waiting,
          this.#redelivery.afterOverflow(waiting.flow, job.minOverflowDelayMs),
        );
    });
  }

  #dispatch(): void {
    const isStopping = this.options.stopping.aborted;
    for (let next; !isStopping && (next = this.#next());) void this.#start(next);

    const now = this.#clock.monotonic();
    for (const waiting of this.#waiting.values()) {
      if (!isStopping && now - waiting.queuedAt < MAX_WAIT_MS) break;
      this.#defer(waiting, { againInMs: 0 });
    }

    if (this.#waiting.size === 0 || this.#isRecheckSet) return;
    this.#isRecheckSet = true;
    this.#clock.after(RECHECK_MS, () => {
      this.#isRecheckSet = false;
      this.#dispatch();
    });
  }

  #next(): WaitingJob | undefined {
    if (this.#waiting.size === 0) return undefined;
    const usage = this.#usage();
    const candidates: WaitingJob[] = [];
    for (const [first] of this.#flows.values()) {
      if (first && usage.workersAllow(first.job, first.flow) && usage.backendsAllow(first.job))
        candidates.push(first);
    }
    if (candidates.length === 0) return undefined;
    // Jobs that will probably stall like their flow's last ones get only what no other job can use.
    const sound = candidates.filter(({ flow }) => !usage.stalledFlows.has(flow));
    return this.#fairness.choose(sound.length > 0 ? sound : candidates, (namespace) =>
      usage.jobsByNamespace.of(namespace),
    );
  }

  async #start(waiting: WaitingJob): Promise<void> {
    const { job, flow, task, settle } = this.#remove(waiting);
    const running = { job, flow, startedAt: this.#clock.monotonic() };
    this.#running.add(running);
    const result = await Promise.resolve()
      .then(() => this.#memory.run(job.namespace, task))
      .catch((error: unknown): Result => {
        this.options.log.error({ error, job: job.id }, 'could not finish a job; it will be tried again');
        return 'retry';
      });
    this.#running.delete(running);
    settle(this.#redelivery.after(job, result));
    this.#dispatch();
  }

  #defer(waiting: WaitingJob, disposition: Disposition): void {
    this.options.onDeferred?.(this.#usage().backendsAllow(waiting.job) ? 'tenant' : 'backend');
    this.#remove(waiting).settle(disposition);
  }

  #remove(waiting: WaitingJob): WaitingJob {
    const flow = this.#flows.get(waiting.flow) ?? [];
    flow.splice(flow.indexOf(waiting), 1);
    if (flow.length === 0) this.#flows.delete(waiting.flow);
    this.#waiting.delete(waiting.job.id);
    return waiting;
  }

  #usage(): Usage {
    const { workers, loadOf = (): BackendLoad => ({ capacity: Infinity, pending: 0 }) } = this.options;
    return new Usage(this.#running, this.#waiting.size, this.#clock.monotonic(), workers, loadOf);
  }
}
