import { type BackendHint, type BackendLoad, type Job, PRIORITY } from './job.ts';

/** A job that has run for this long is waiting for something slow, and gives its worker to the next job. */
export const STALLED_AFTER_MS = 1000;
/** How many jobs may run for each worker, counting the stalled ones and those that wait for a backend. */
const JOBS_PER_WORKER = 6;
/**
 * Routine work gets few workers, because what it asks of the API server is ahead of urgent work there too. A short
 * batch is the exception: it is soon over, and costs less processor time when its jobs run side by side.
 */
const LOW_PRIORITY_SHARE = { shortBatch: 3 / 4, alone: 1 / 4, besideUrgent: 1 / 16 };
const SHORT_BATCH = 256;

export interface RunningJob {
  job: Job;
  flow: string;
  startedAt: number;
}

/** The jobs of one flow wait for the same things, so only the first of them needs a look. */
export function flowOf({ priority, namespace, backends = [] }: Job): string {
  return [priority, namespace, ...backends.map(({ key, version }) => `${key}@${version}`)].join(' ');
}

/** One user alone may fill three quarters. With more of them, some room is still left for a newcomer. */
export function isWithinShare(used: number, usedByAll: number, size: number): boolean {
  return used < Math.max(1, 3 * (size - usedByAll));
}

class Counts {
  readonly #counts = new Map<string | number, number>();
  total = 0;

  of(key: string | number): number {
    return this.#counts.get(key) ?? 0;
  }

  get size(): number {
    return this.#counts.size;
  }

  add(key: string | number): void {
    this.#counts.set(key, this.of(key) + 1);
    this.total++;
  }
}

/** What the running jobs use at one moment, and so which jobs may start. */
export class Usage {
  readonly jobsByNamespace = new Counts();
  readonly workersByNamespace = new Counts();
  /** Those with a job that has stalled on something other than a backend. */
  readonly stalledFlows = new Set<string>();
  readonly #jobsByFlow = new Counts();
  readonly #workersByPriority = new Counts();
  readonly #slotsByBackend = new Counts();

  /** `running` has the oldest first. */
  constructor(
    running: Iterable<RunningJob>,
    private readonly waiting: number,
    now: number,
    private readonly workers: number,
    private readonly loadOf: (backend: BackendHint) => BackendLoad,
  ) {
    const jobsByBackend = new Counts();
    for (const { job, flow, startedAt } of running) {
      const isStalled = now - startedAt >= STALLED_AFTER_MS;
      let waitsForBackend = false;
      for (const backend of job.backends ?? []) {
        // A backend with N pending requests is taken to keep its N oldest jobs waiting.
        const isWaiting = jobsByBackend.of(backend.key) < loadOf(backend).pending;
        jobsByBackend.add(backend.key);
        if (isWaiting || !isStalled) this.#slotsByBackend.add(backend.key);
        waitsForBackend ||= isWaiting;
      }
      this.jobsByNamespace.add(job.namespace);
      this.#jobsByFlow.add(flow);
      if (isStalled && !waitsForBackend) this.stalledFlows.add(flow);
      if (isStalled || waitsForBackend) continue;
      this.workersByNamespace.add(job.namespace);
      this.#workersByPriority.add(job.priority);
    }
  }

  backendsAllow({ backends = [] }: Job): boolean {
    return backends.every((backend) => this.#slotsByBackend.of(backend.key) < this.loadOf(backend).capacity);
  }

  workersAllow({ namespace, priority }: Job, flow: string): boolean {
    const { workers, workersByNamespace: busy, jobsByNamespace: jobs } = this;
    const inFlow = this.#jobsByFlow.of(flow);
    const routine = this.#workersByPriority.of(PRIORITY.low);
    const alone = this.waiting <= SHORT_BATCH ? 'shortBatch' : 'alone';
    const routineShare = LOW_PRIORITY_SHARE[routine === busy.total ? alone : 'besideUrgent'];
    return (
      busy.total < workers &&
      // The namespaces that are busy get equal shares, and leave one for a newcomer.
      busy.of(namespace) < (busy.size > 1 ? workers / (busy.size + 1) : workers * 0.75) &&
      (priority !== PRIORITY.low || routine < workers * routineShare) &&
      inFlow < workers &&
      // A namespace whose share is full of hung reads can still reach its other backends.
      (inFlow === 0 || isWithinShare(jobs.of(namespace), jobs.total, workers * JOBS_PER_WORKER))
    );
  }
}
