import {
  type Change,
  changesSinceStatus,
  inputVersions,
  isOverdue,
  keyOf,
  MINUTE,
  nextSyncOf,
  REVOKE_FINALIZER,
  SECOND,
  type SecretFacts,
  type SecretSync,
  sourceSecretsOf,
} from '@freshet/api';
import { type Bus, publishWork, queuedWork, type Work, type WorkHints } from '@freshet/bus';
import type { Caches } from './caches.ts';
import type { Metrics } from './metrics.ts';
import type { Outbox } from './outbox.ts';
import { isUnknown } from './unknown-inputs.ts';
import { dueHintsFor, hintsFor } from './work-hints.ts';

/** How long the status of a sync may trail the Secret that it wrote before that counts as drift. */
const SETTLING_MS = SECOND;
/** Work that was published is most likely still queued, so the sweep does not repeat it sooner than this. */
const REPEAT_AFTER_MS = 20 * SECOND;

export const SWEEP_EVERY_MS = 5 * SECOND;
const SWEEPS_IN_A_MINUTE = MINUTE / SWEEP_EVERY_MS;

interface Need extends Pick<Work, 'lane' | 'ring'> {
  sync: SecretSync;
  /** Set if there is exactly one change. */
  onlyChange?: Change;
}

/**
 * Publishes work for the objects whose status no longer accounts for the cluster. It compares states and
 * does not count events, so a missed event, a relist and a restart all come to the same thing.
 */
export class Dispatcher {
  readonly #settling = new Set<string>();
  // Each change of an object replaces it in the cache, which clears its entry here.
  readonly #publishedAt = new WeakMap<SecretSync, number>();
  /** Those that needed nothing at their last review. The sweep spares them, but for one round in a minute. */
  #upToDate = new WeakSet<SecretSync>();
  #sweeps = 0;

  constructor(
    private readonly bus: Bus,
    private readonly caches: Caches,
    private readonly outbox: Outbox,
    private readonly metrics: Metrics,
  ) {}

  onSync(key: string, now: SecretSync | undefined, before: SecretSync | undefined): void {
    if (
      now?.metadata.uid !== before?.metadata.uid ||
      now?.metadata.generation !== before?.metadata.generation
    ) {
      for (const neighbour of this.caches.catalog.cycleNeighboursOf(key)) this.#review(neighbour);
    }
    if (now) this.#review(now, { statusIsNew: true });
  }

  onAffected(syncs: readonly SecretSync[]): void {
    for (const sync of new Set(syncs)) this.#review(sync);
  }

  onTarget(sync: SecretSync, now: SecretFacts | undefined, before: SecretFacts | undefined): void {
    const isNewRevision = now?.revision !== undefined && now.revision !== before?.revision;
    this.#upToDate.delete(sync);
    if (isNewRevision) this.#reviewLater(keyOf(sync.metadata));
    else this.#review(sync);
  }

  /** Finds what no event will bring up: a timer or a message that was lost. */
  sweep(): void {
    const now = Date.now();
    if (++this.#sweeps % SWEEPS_IN_A_MINUTE === 0) this.#upToDate = new WeakSet();
    const quiet = this.caches.catalog
      .all()
      .filter((sync) => now - (this.#publishedAt.get(sync) ?? 0) > REPEAT_AFTER_MS);
    const overdue = quiet
      .filter((sync) => isOverdue(sync, now))
      .toSorted((a, b) => (nextSyncOf(a.status) ?? 0) - (nextSyncOf(b.status) ?? 0));
    const owed = [
      ...quiet.filter((sync) => !this.#upToDate.has(sync)).flatMap((sync) => this.#needOf(sync) ?? []),
      ...overdue.map((sync): Need => ({ sync, lane: 'due' })),
    ];
    const repeats = owed.filter(({ sync }) => this.#publishedAt.has(sync));
    for (const need of owed.filter(({ sync }) => !this.#publishedAt.has(sync))) this.#publish(need);
    if (repeats.length > 0) this.outbox.put('repeats', () => this.#repeatLost(repeats));
  }

  // A new message would replace one that waits for a busy backend, and a syncer would have to look at it afresh.
  async #repeatLost(needs: readonly Need[]): Promise<void> {
    const isQueued = await queuedWork(this.bus);
    for (const need of needs) {
      const { sync, lane } = need;
      if (sync !== this.caches.catalog.get(keyOf(sync.metadata))) continue;
      if (!isQueued(lane, sync.metadata)) this.#publish(need);
    }
  }

  #review(sync: SecretSync, { statusIsNew = false } = {}): void {
    const need = this.#needOf(sync);
    if (need && statusIsNew && need.onlyChange === 'drift') this.#reviewLater(keyOf(sync.metadata));
    else if (need) this.#publish(need);
  }

  #needOf(sync: SecretSync): Need | undefined {
    const { deletionTimestamp, finalizers } = sync.metadata;
    if (deletionTimestamp)
      return finalizers?.includes(REVOKE_FINALIZER) ? { sync, lane: 'changed' } : undefined;
    const inputs = inputVersions(sync, this.caches);
    const seeming = changesSinceStatus(sync, inputs, this.caches);
    if (seeming.length === 0) return void this.#upToDate.add(sync);
    this.#upToDate.delete(sync);
    const changes = seeming.filter((change) => !isUnknown(change, sync, this.caches));
    if (changes.length === 0) return undefined;
    return {
      sync,
      lane: 'changed',
      ring: inputs.ring,
      onlyChange: changes.length === 1 ? changes[0] : undefined,
    };
  }

  // A Secret and the status that records it arrive on two watches, in either order. In between, our own write
  // looks like drift.
  #reviewLater(key: string): void {
    if (this.#settling.has(key)) return;
    this.#settling.add(key);
    setTimeout(() => {
      this.#settling.delete(key);
      const sync = this.caches.catalog.get(key);
      if (sync && !this.#upToDate.has(sync)) this.#review(sync);
    }, SETTLING_MS);
  }

  #publish(need: Need): void {
    const { sync, lane, ring } = need;
    this.#publishedAt.set(sync, Date.now());
    this.outbox.put(`${lane} ${keyOf(sync.metadata)}`, async () => {
      await publishWork(this.bus, { ...this.#hintsFor(need), lane, ring, object: sync.metadata });
      this.metrics.work.inc({ lane });
    });
  }

  #hintsFor({ sync, lane, onlyChange }: Need): WorkHints {
    if (lane === 'due') return dueHintsFor(sync, this.caches);
    const hints = hintsFor(sync, this.caches);
    // A deletion may be that of a whole namespace, which must not wait for a backend.
    if (onlyChange === 'reschedule' || sync.metadata.deletionTimestamp) return { ...hints, backends: [] };
    const isShared = sourceSecretsOf(sync).some((secret) => this.caches.catalog.readersOf(secret).length > 1);
    return { ...hints, sharedSource: (onlyChange === 'source' && isShared) || undefined };
  }
}
