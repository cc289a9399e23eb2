import {
  abbreviate,
  backendOf,
  bookkeepingOf,
  type Demands,
  earliest,
  type KeptStatus,
  MINUTE,
  newestDemand,
  type ObjectMeta,
  type OwnerReference,
  parseDuration,
  pollingOf,
  REVOKE_FINALIZER,
  type Source,
  SyncFailure,
  targetOf,
} from '@freshet/api';
import { loginRefsOf, type Reading } from '@freshet/backends';
import type { KubeClient } from '@freshet/kube';
import type { BackendMetrics } from '../backends/metrics.ts';
import type { Providers } from '../backends/providers.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { fitsInSecret } from './layout.ts';
import { keptSecretOf, type KeptStore, ownerReferenceTo, RETRY_WRITE_MS, type Stored } from './store.ts';
import { originOf, planOf, requeueTokenOf, type Treatment, treatmentOf } from './treatment.ts';
import {
  digestOf,
  type Generated,
  idOf,
  type Issued,
  type KeptValues,
  type ReplacedLease,
  retire,
} from './values.ts';

const DEFAULT_REVOKE_AFTER_MS = 10 * MINUTE;
const NOTHING_KEPT: KeptStatus = { made: {}, written: {}, leases: [] };

export interface KeeperTools {
  kube: KubeClient;
  store: KeptStore;
  providers: Providers;
  metrics: BackendMetrics;
}

/** What a reconcile is about to answer. `workTime` is by the broker's clock. */
export interface Cause {
  demands: Demands;
  workTime: number;
  began: number;
}

/** One object's kept values, and what its status knows of them, for the length of one reconcile. */
export class Keeper {
  readonly values: KeptValues;
  /** As the status had it. */
  readonly before: KeptStatus;
  /** As it will have it. */
  readonly book: KeptStatus;
  readonly demands: Demands;
  hasFinalizer: boolean;
  target: Pick<ObjectMeta, 'name' | 'uid'> | undefined;
  #secret: Stored['secret'];
  #savedGenerated: KeptValues['generated'];
  readonly #unsaved = new Map<string, Issued>();

  constructor(
    readonly tools: KeeperTools,
    readonly snapshot: Snapshot,
    { secret, values }: Stored,
    private readonly cause: Cause,
  ) {
    const { metadata, spec, status } = snapshot.sync;
    const { kept } = bookkeepingOf(status);
    this.values = values;
    this.before = kept ?? NOTHING_KEPT;
    this.book = structuredClone(this.before);
    const { cron } = pollingOf(spec, []);
    const digest = abbreviate([cron]);
    // Without a status, as after a restore, nothing shows that the schedule is new.
    if (kept?.cron?.digest !== digest) this.book.cron = cron && { digest, since: kept ? cause.began : 0 };
    this.demands = cause.demands;
    this.hasFinalizer = metadata.finalizers?.includes(REVOKE_FINALIZER) ?? false;
    const target = targetOf(snapshot.sync);
    const uid = snapshot.secretFacts(target)?.uid;
    this.target = uid === undefined ? undefined : { name: target.name, uid };
    this.#secret = secret;
    this.#savedGenerated = new Map(values.generated);

    for (const [id, value] of values.issued) {
      const sources = spec.sources.filter((source) => idOf(source) === id);
      if (sources.length > 0) value.revokeAfterMs = revokeAfterOf(sources);
      // The Secret is from an older backup, or an older release has issued a value without keeping it.
      const newest = kept ? kept.made[id] : Date.parse(status?.lastSync ?? '');
      if (value.madeAt < (newest ?? 0)) retire(values, id);
    }
  }

  get secretName(): string {
    return keptSecretOf(this.snapshot.sync).name;
  }

  /** Whether the values in the target are the kept ones, and so none of the replaced leases. */
  get isWritten(): boolean {
    return Object.entries(this.book.written).every(([id, madeAt]) => this.#get(id)?.madeAt === madeAt);
  }

  /** When the first of the target's values expires. Only true while `isWritten`. */
  get expiresAt(): number | undefined {
    const issued = Object.keys(this.book.written).flatMap((id) => this.values.issued.get(id) ?? []);
    return earliest([
      this.book.otherExpiry,
      ...issued.map((value) => value.expiresAt ?? value.detectedExpiry),
    ]);
  }

  treatmentOf(source: Source, now = this.cause.began): Treatment {
    const { sync } = this.snapshot;
    const id = idOf(source);
    const issued = this.values.issued.get(id);
    const isVouched = issued?.lease && this.isVouched({ issuer: issued.issuer, handle: issued.lease.handle });
    const { made, written, unrenewable } = this.book;
    const facts = issued && {
      backend: this.#backendOf(source),
      credentials: this.#credentialsOf(source),
      canRenew: isVouched && unrenewable?.[id] !== issued.madeAt,
      cronSince: this.book.cron?.since,
      isUnused: made[id] === issued.madeAt && written[id] !== issued.madeAt,
    };
    return treatmentOf({ sync, source, kept: this.#get(id), ...facts }, this.demands, now);
  }

  /** Whether the source has given an issued value before. */
  hasIssued(source: Source): boolean {
    return this.values.issued.has(idOf(source)) || idOf(source) in this.before.made;
  }

  isVouched(lease: Pick<ReplacedLease, 'issuer' | 'handle'>): boolean {
    const digest = digestOf(lease);
    return this.before.leases.includes(digest) || this.tools.store.isOwnLease(this.snapshot.sync, digest);
  }

  /** The kept value, as if it had just been read. */
  readingOf(source: Source): Reading | undefined {
    const issued = this.values.issued.get(idOf(source));
    if (!issued) return undefined;
    const { value, version, issuer, expiresAt, ids, lease, credentials } = issued;
    const isIgnored = source.lease && lease && !this.isVouched({ issuer, handle: lease.handle });
    const warning = isIgnored
      ? 'its lease is not known to the status, as after a restore, so it is neither renewed nor revoked; requeue it for a new one'
      : issued.warning;
    return {
      value,
      version,
      issued: true,
      expiresAt,
      ids,
      lease,
      warning,
      endsWithCredentials: Boolean(credentials),
    };
  }

  stampFor(source: Source): Pick<Generated, 'madeAt' | 'askedAt' | 'origin'> {
    const { demands, workTime, began } = this.cause;
    const askedAt = Math.max(workTime, newestDemand(demands));
    // A newer value must look newer, also to a syncer whose clock is behind.
    const madeAt = Math.max(began, (this.before.made[idOf(source)] ?? 0) + 1);
    return { madeAt, askedAt, origin: originOf(source, this.#backendOf(source)) };
  }

  /** Takes what a read of the source gave, in place of what was kept for it. Says whether it is kept now. */
  note(source: Source, reading: Reading): boolean {
    const { sync } = this.snapshot;
    const id = idOf(source);
    if (this.#unsaved.has(id)) return true;
    const earlier = this.values.issued.get(id);
    retire(this.values, id);
    if (!reading.issued) return false;

    const { issued: _issued, endsWithCredentials, ...facts } = reading;
    const issuer = { backend: source.backend, clusterBackend: source.clusterBackend };
    const issued = {
      ...facts,
      ...this.stampFor(source),
      issuer,
      receivedAt: Date.now(),
      token: requeueTokenOf(sync),
      credentials: endsWithCredentials ? this.#credentialsOf(source) : undefined,
      backoffs: 1 + ((earlier && planOf(sync.metadata.uid, earlier).backoffs) ?? 0),
      revokeAfterMs: revokeAfterOf(sync.spec.sources.filter((other) => idOf(other) === id)),
    };
    this.values.issued.set(id, issued);
    if (!fitsInSecret(this.values)) {
      this.values.issued.delete(id);
      return false;
    }
    this.#unsaved.set(id, issued);
    if (reading.lease)
      this.tools.store.noteOwnLease(sync, digestOf({ issuer, handle: reading.lease.handle }));
    return true;
  }

  /** Takes each source's expiry, some of which only its selected values show. */
  noteExpiries(sources: readonly Source[], expiries: readonly (number | undefined)[]): void {
    for (const [id, issued] of this.values.issued) {
      const own = expiries.filter((_expiry, index) => sources[index] && idOf(sources[index]) === id);
      if (issued.expiresAt === undefined && own.length > 0) issued.detectedExpiry = earliest(own);
    }
  }

  /** Records that the target now holds the kept values of these sources. */
  noteWritten(
    sources: readonly Source[],
    otherExpiry: number | undefined,
    { name, uid }: { name: string; uid: string | undefined },
  ): void {
    const written = sources.map(idOf).flatMap((id) => {
      const value = this.#get(id);
      return value ? [[id, value.madeAt] as const] : [];
    });
    Object.assign(this.book, {
      written: Object.fromEntries(written),
      made: {},
      otherExpiry,
      isHeld: undefined,
      unrenewable: undefined,
    });
    this.target = uid ? { name, uid } : undefined;
  }

  /** Nothing is issued or generated that could not be kept. */
  async checkStorable(): Promise<void> {
    const { store } = this.tools;
    const { sync } = this.snapshot;
    if (!this.book.isHeld) return store.checkWritable(sync, this.#secret);
    this.#secret = await store.probe(sync, this.#secret, this.#owners());
    if (store.holdsFor(sync)) return;
    this.book.isHeld = undefined;
    const message =
      'Another syncer holds an issued value that it could not store; Freshet waits a moment for that';
    throw new SyncFailure('BackendUnavailable', message, 2 * RETRY_WRITE_MS);
  }

  async save(): Promise<void> {
    const { store } = this.tools;
    const { sync } = this.snapshot;
    try {
      this.#secret = await store.save(sync, { secret: this.#secret, values: this.values }, this.#owners());
      this.#savedGenerated = new Map(this.values.generated);
    } catch (error) {
      // A generated value that was stored nowhere is simply made again.
      this.values.generated = new Map(this.#savedGenerated);
      if (this.#unsaved.size > 0) await store.hold(sync, this.#unsaved, this.#owners());
      if (store.holdsFor(sync)) this.book.isHeld = true;
      throw error;
    } finally {
      this.#unsaved.clear();
    }
  }

  // Kubernetes deletes a Secret once all of its owners have gone. One that a revocation needs has no owner, since a
  // deletion in the foreground would take it first.
  #owners(): OwnerReference[] {
    const { sync } = this.snapshot;
    const isOwn = (sync.spec.target?.mode ?? 'Own') === 'Own' && !sync.metadata.deletionTimestamp;
    if (isOwn) return this.hasFinalizer ? [] : [ownerReferenceTo(sync)];
    const target = this.target && {
      apiVersion: 'v1',
      kind: targetOf(sync).kind,
      name: this.target.name,
      uid: this.target.uid,
    };
    return [ownerReferenceTo(sync), ...(target ? [target] : [])];
  }

  #get(id: string): Issued | Generated | undefined {
    return this.values.issued.get(id) ?? this.values.generated.get(id);
  }

  #backendOf(source: Source): ReturnType<Snapshot['backend']> {
    const ref = backendOf(this.snapshot.sync, source);
    return ref && this.snapshot.backend(ref);
  }

  // It is of the credentials' content, which a restore keeps. It is too short to confirm a guess of a token.
  #credentialsOf(source: Source): string | undefined {
    const backend = this.#backendOf(source);
    return (
      backend &&
      abbreviate(
        loginRefsOf(backend).map((ref) => this.snapshot.credential(backend, ref)),
        6,
      )
    );
  }
}

function revokeAfterOf(sources: readonly Source[]): number | undefined {
  const lease = sources.find((source) => source.lease?.revoke)?.lease;
  const after = parseDuration(String(lease?.revokeAfter));
  return lease && (after.ok ? after.value : DEFAULT_REVOKE_AFTER_MS);
}
