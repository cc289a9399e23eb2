import {
  backendsOf,
  bookkeepingOf,
  changesSinceStatus,
  keyOf,
  mayKeepValues,
  REVOKE_FINALIZER,
  type SecretSync,
  type WorkId,
} from '@freshet/api';
import { type AskVersion, type Bus, requestedWork, type Work } from '@freshet/bus';
import { type Freshness, type KubeClient, SECRET_SYNCS, SECRETS, SharedReads } from '@freshet/kube';
import type { Backpressure } from '@freshet/runtime';
import type { Limiters } from '../backends/limiters.ts';
import type { Providers } from '../backends/providers.ts';
import { keptSecretOf, type KeptStore, type Stored } from '../kept/store.ts';
import { noValues } from '../kept/values.ts';
import { isGranted } from '../sources/prepare.ts';
import type { KnownTargets } from '../target/known.ts';
import { unreportedRevision } from '../target/plan.ts';
import { mayHaveSeals } from '../target/seal.ts';
import type { Situation } from './decide.ts';
import { type Dependencies, readDependencies } from './dependencies.ts';
import { ReadAhead } from './read-ahead.ts';
import { type ClusterReader, Snapshot } from './snapshot.ts';
import { SourceVersions } from './source-versions.ts';
import type { StatusStore } from './status-store.ts';
import { sourcesGiveTheSame } from './sync.ts';

/** A work message, as one syncer has received it. */
export interface SyncWork extends Work {
  id: WorkId;
  /** By performance.now(). */
  receivedAt: number;
  /** Its read is waiting for a backend, and this is only to report an expiry meanwhile. */
  expiryOnly?: boolean;
}

export interface Kept {
  stored: Stored;
  /** Has the backends of the kept leases, which the spec may no longer name. */
  issuers: Snapshot;
}

export type Loaded =
  | { found: 'nothing'; work: SyncWork }
  | { found: 'status'; sync: SecretSync }
  /** Its source Secrets have these new versions, and the same content. */
  | { found: 'same sources'; sync: SecretSync; secrets: string }
  | ({ found: 'deleted'; work: SyncWork; snapshot: Snapshot } & Kept)
  | ({ found: 'everything'; work: SyncWork } & Omit<Situation, 'now'> & Dependencies & Kept);

export interface LoaderOptions {
  bus: Bus;
  askVersion: AskVersion;
  kube: KubeClient;
  statuses: StatusStore;
  store: KeptStore;
  targets: KnownTargets;
  providers: Providers;
  limiters: Limiters;
}

/** Reads as much of a SecretSync and its dependencies as the work needs. */
export class Loader {
  readonly #shared: SharedReads;
  readonly #readAhead = new ReadAhead();
  readonly #sourceVersions = new SourceVersions();

  constructor(private readonly options: LoaderOptions) {
    this.#shared = new SharedReads(options.kube, options.askVersion);
  }

  async load(work: SyncWork, backpressure: Backpressure): Promise<Loaded> {
    const { bus, statuses, limiters, providers, targets } = this.options;
    const reader = (freshness: Freshness): ClusterReader => this.#reader(freshness, backpressure);
    const cluster = reader({ since: work.receivedAt });
    const [stored, readerFor] = await Promise.all([
      cluster.get(SECRET_SYNCS, work.object),
      // A poll, or the edit of a shared source, may not need the target, so nothing is read ahead for it.
      work.lane === 'due' || work.sharedSource ? undefined : this.#readAhead.read(work, cluster),
    ]);
    if (!stored) return { found: 'nothing', work };
    const sync = statuses.withUnsavedStatus(stored);
    if (sync.metadata.deletionTimestamp) {
      if (work.lane !== 'changed' || !sync.metadata.finalizers?.includes(REVOKE_FINALIZER))
        return { found: 'nothing', work };
      const snapshot = await Snapshot.take(cluster, sync);
      return { found: 'deleted', work, snapshot, ...(await this.#keptFor(snapshot, cluster, true)) };
    }
    if (work.expiryOnly) return { found: 'status', sync };

    const secrets = work.sharedSource && (await this.#sourceVersions.ifUnchanged(sync, cluster));
    if (secrets) return { found: 'same sources', sync, secrets };

    const [dependencies, hasKept] = await Promise.all([
      readDependencies(sync, work, { reader, targets, ahead: readerFor?.(sync) }),
      this.#mayHaveKept(sync),
    ]);
    const { snapshot, inputs } = dependencies;
    this.#sourceVersions.remember(snapshot);
    this.#readAhead.remember(snapshot);
    for (const backend of snapshot.backends) limiters.of(backend, snapshot);
    const changes = changesSinceStatus(sync, inputs, snapshot);
    const isUnfinished = work.lane !== 'requested' && unreportedRevision(sync, snapshot.target) !== undefined;
    const {
      grants = inputs.grants,
      unwatched = inputs.unwatched,
      limits,
    } = bookkeepingOf(sync.status).seen ?? {};
    const areGrantsNew = changes.includes('policy') && grants !== inputs.grants;
    return {
      ...dependencies,
      ...(await this.#keptFor(snapshot, cluster, hasKept)),
      found: 'everything',
      sync,
      work,
      changes,
      suspendedBy: snapshot.suspendedBy(),
      sourcesGiveTheSame:
        changes.includes('source') &&
        unwatched === inputs.unwatched &&
        ((!mayHaveSeals(sync) && this.#sourceVersions.areUnchanged(snapshot)) ||
          (await sourcesGiveTheSame(snapshot))),
      isStillGranted: areGrantsNew ? await isGranted(snapshot, providers) : undefined,
      areLimitsNew: limits !== inputs.limits,
      isUnfinished,
      isLeftToRequest: isUnfinished && (await requestedWork(bus, work.object)) !== undefined,
      isStatusUnsaved: sync !== stored,
    };
  }

  // An object with no such Secret must cost no call to the API server, so where only a backup or a crash could have
  // left one, the watcher is asked.
  async #mayHaveKept(sync: SecretSync): Promise<boolean> {
    const { metadata, status } = sync;
    const { kept, written } = bookkeepingOf(status);
    if (kept || mayKeepValues(sync) || this.options.store.hasFound(sync)) return true;
    const isSettled = written && status?.observedGeneration === metadata.generation && !status?.expiresAt;
    if (isSettled || backendsOf(sync).length === 0) return false;
    const about = { plural: SECRETS.plural, key: keyOf(keptSecretOf(sync)) };
    return (await this.options.askVersion(about)) !== undefined;
  }

  async #keptFor(snapshot: Snapshot, cluster: ClusterReader, mayExist: boolean): Promise<Kept> {
    const { sync } = snapshot;
    const stored = mayExist
      ? await this.options.store.load(sync, cluster.get)
      : { secret: undefined, values: noValues() };
    const sources = [...stored.values.issued.values(), ...stored.values.replaced].map(({ issuer }) => issuer);
    const others = { ...sync, spec: { ...sync.spec, sources } };
    if (backendsOf(others).every((ref) => snapshot.backend(ref))) return { stored, issuers: snapshot };
    return {
      stored,
      issuers: await Snapshot.take(cluster, {
        ...sync,
        spec: { sources: [...sources, ...sync.spec.sources] },
      }),
    };
  }

  #reader(freshness: Freshness, backpressure: Backpressure): ClusterReader {
    const { kube } = this.options;
    return {
      scope: kube.scope,
      get: (resource, object) => kube.get(resource, object, { backpressure }),
      getShared: this.#shared.asOf(freshness),
    };
  }
}
