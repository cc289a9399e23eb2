import { keyOf, MINUTE, type ObjectMeta, SECOND } from '@freshet/api';
import { backoff, type Service, sleep } from '@freshet/runtime';
import type { Accesses } from './accesses.ts';
import { type Reconciler, stepOf } from './reconciler.ts';

const CONCURRENCY = 8;
/** Time for the cache to show a step's result, or for another replica to finish. */
const SETTLING_MS = 250;
/** A burst of changes causes one pass over the cache. */
const BETWEEN_PASSES_MS = 25;

/** Starts each step at its time. It holds no timers: what is due follows from the cached objects. */
export class Worker {
  readonly #running = new Map<string, Promise<void>>();
  readonly #resting = new Map<string, { until: number; failures: number }>();

  constructor(
    private readonly service: Service,
    private readonly accesses: Accesses,
    private readonly reconciler: Reconciler,
  ) {}

  /** Resolves once the service is stopping and the steps in hand are done. */
  async run(): Promise<void> {
    const { stopping } = this.service;
    stopping.addEventListener('abort', () => this.accesses.changed.ring());
    while (!stopping.aborted) {
      const next = this.#startWhatIsDue();
      await sleep(BETWEEN_PASSES_MS);
      await this.accesses.changed.wait(Math.max(0, Math.min(next - Date.now(), 5 * SECOND)));
    }
    await Promise.all(this.#running.values());
  }

  /** Returns when to look again. A step that ends rings the bell. */
  #startWhatIsDue(): number {
    const now = Date.now();
    for (const [uid, { until }] of this.#resting) if (until < now - MINUTE) this.#resting.delete(uid);
    const waiting = this.accesses.cached().flatMap((access) => {
      const { metadata } = access;
      const step = this.#running.has(metadata.uid) ? undefined : stepOf(access);
      if (!step) return [];
      return { metadata, at: Math.max(step.at, this.#resting.get(metadata.uid)?.until ?? 0) };
    });
    for (const { metadata, at } of waiting.toSorted((a, b) => a.at - b.at)) {
      if (at > now) return at;
      if (this.#running.size >= CONCURRENCY) break;
      this.#running.set(metadata.uid, this.#advance(metadata));
    }
    return Infinity;
  }

  async #advance(metadata: ObjectMeta): Promise<void> {
    const { uid } = metadata;
    try {
      await this.reconciler.advance(metadata);
      this.#resting.set(uid, { until: Date.now() + SETTLING_MS, failures: 0 });
    } catch (error) {
      const failures = (this.#resting.get(uid)?.failures ?? 0) + 1;
      this.#resting.set(uid, { until: Date.now() + backoff(failures, SECOND, 5 * MINUTE), failures });
      this.service.log.error({ error, object: keyOf(metadata) }, 'could not finish; it will be tried again');
    }
    this.#running.delete(uid);
    this.accesses.changed.ring();
  }
}
