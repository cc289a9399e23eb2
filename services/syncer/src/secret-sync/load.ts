import {
  backendsOf,
  bookkeepingOf,
  changesSinceStatus,
  type InputVersions,
  inputVersions,
  keyOf,
  mayKeepValues,
  REVOKE_FINALIZER,
  type SecretSync,
  type WorkId,
} from '@freshet/api';
import { askVersion, type Bus, requestedWork, type Work } from '@freshet/bus';
import { type Freshness, type KubeClient, SECRET_SYNCS, SECRETS, SharedReads } from '@freshet/kube';
import type { Backpressure } from '@freshet/runtime';
import type { Limiters } from '../backends/limiters.ts';
import type { Providers } from '../backends/providers.ts';
import { keptSecretOf, type KeptStore, type Stored } from '../kept/store.ts';
import { noValues } from '../kept/values.ts';
import { isGranted } from '../sources/prepare.ts';
import type { KnownTargets } from '../target/known.ts';
import type { LastWrite } from '../target/last-write.ts';
import { unreportedRevision } from '../target/plan.ts';
import { mayHaveSeals } from '../target/seal.ts';
import type { Situation } from './decide.ts';
import { ReadAhead } from './read-ahead.ts';
import { type AssumedTarget, type ClusterReader, Snapshot } from './snapshot.ts';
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

export interface Dependencies {
  snapshot: Snapshot;
  inputs: InputVersions;
  /** Set if the watcher's cache went into it. Asks the API server whether the backends are as the watcher said. */
  confirm?: () => Promise<boolean>;
  /** Set if the target was not read, because the watcher knows it as this write left it. */
  lastWrite?: LastWrite;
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
    this.#shared = new SharedReads(options.kube, (about) => askVersion(options.bus, about));
  }

  async load(work: SyncWork, backpressure: Backpressure): Promise<Loaded> {
    const { bus, statuses, limiters, providers } = this.options;
    const cluster = this.#reader({ since: work.receivedAt }, backpressure);
    // A poll, or the edit of a shared source, may not need the target, so nothing is read ahead for it.
    const readerFor =
      work.lane === 'due' || work.sharedSource ? undefined : this.#readAhead.start(work.object, cluster);
    const stored = await cluster.get(SECRET_SYNCS, work.object);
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
      this.#dependenciesOf(sync, work, backpressure, readerFor?.(sync)),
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

  async #dependenciesOf(
    sync: SecretSync,
    work: SyncWork,
    backpressure: Backpressure,
    ahead?: ClusterReader,
  ): Promise<Dependencies> {
    const { seen, kept, suspension } = bookkeepingOf(sync.status);
    // Only in the changed lane does the watcher say whether there is a cycle.
    const cycleCandidates = work.lane === 'changed' ? work.ring : seen?.ring;
    const reader = (freshness: Freshness): ClusterReader => this.#reader(freshness, backpressure);
    const read = async (cluster: ClusterReader, assumed?: AssumedTarget): Promise<Dependencies> => {
      const snapshot = await Snapshot.take(cluster, sync, { cycleCandidates, assumed });
      return { snapshot, inputs: inputVersions(sync, snapshot) };
    };

    // Only a poll goes by the watcher's cache. A value with an expiry is probably issued by its read, so it does not.
    const trustsWatcher =
      work.lane === 'due' &&
      !kept &&
      !sync.status?.expiresAt &&
      !sync.spec.sources.some(({ params }) => params);
    const { targets } = this.options;
    const lastWrite = trustsWatcher ? await targets.ifUntouched(sync) : undefined;
    const isKnown = lastWrite !== undefined || (!seen && (await targets.isAbsent(sync)));
    const assumed = isKnown ? { facts: lastWrite?.repeated.facts } : undefined;
    const since = work.receivedAt;
    const found = await read(ahead ?? reader({ since, trustsWatcher }), assumed);
    // A shared copy may be older than the one that another syncer wrote the status from, and would pass for a change.
    if (suspension || (seen && !agree(seen, found.inputs))) return read(reader({ since: performance.now() }));
    const confirm = async (): Promise<boolean> =>
      agree(found.inputs, (await read(reader({ since }), assumed)).inputs);
    return trustsWatcher ? { ...found, confirm, lastWrite } : found;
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
    return (await askVersion(this.options.bus, about)) !== undefined;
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

function agree(known: InputVersions, { backends, credentials }: InputVersions): boolean {
  return known.backends === backends && (known.credentials ?? credentials) === credentials;
}
