import {
  bookkeepingOf,
  changesSinceStatus,
  type InputVersions,
  inputVersions,
  type SecretSync,
  type WorkId,
} from '@freshet/api';
import { askVersion, type Bus, requestedWork, type Work } from '@freshet/bus';
import { type Freshness, type KubeClient, SECRET_SYNCS, SharedReads } from '@freshet/kube';
import type { Backpressure } from '@freshet/runtime';
import type { Limiters } from '../backends/limiters.ts';
import { unreportedRevision } from '../target/plan.ts';
import type { Situation } from './decide.ts';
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

export interface Dependencies {
  snapshot: Snapshot;
  inputs: InputVersions;
  /** Set if the watcher's cache went into it. Asks the API server whether the backends are as the watcher said. */
  confirm?: () => Promise<boolean>;
}

export type Loaded =
  | { found: 'nothing'; work: SyncWork }
  | { found: 'status'; sync: SecretSync }
  /** Its source Secrets have these new versions, and the same content. */
  | { found: 'same sources'; sync: SecretSync; secrets: string }
  | ({ found: 'everything'; work: SyncWork } & Omit<Situation, 'now'> & Dependencies);

export interface LoaderOptions {
  bus: Bus;
  kube: KubeClient;
  statuses: StatusStore;
  limiters: Limiters;
  backpressure: Backpressure;
}

/** Reads as much of a SecretSync and its dependencies as the work needs. */
export class Loader {
  readonly #shared: SharedReads;
  readonly #sourceVersions = new SourceVersions();

  constructor(private readonly options: LoaderOptions) {
    this.#shared = new SharedReads(options.kube, (about) => askVersion(options.bus, about));
  }

  async load(work: SyncWork): Promise<Loaded> {
    const { bus, statuses, limiters } = this.options;
    const cluster = this.#reader({ since: work.receivedAt, trustsWatcher: false });
    const stored = await cluster.get(SECRET_SYNCS, work.object);
    if (!stored || stored.metadata.deletionTimestamp) return { found: 'nothing', work };
    const sync = statuses.withUnsavedStatus(stored);
    if (work.expiryOnly) return { found: 'status', sync };

    const secrets = work.sharedSource && (await this.#sourceVersions.ifUnchanged(sync, cluster));
    if (secrets) return { found: 'same sources', sync, secrets };

    const dependencies = await this.#dependenciesOf(sync, work);
    const { snapshot, inputs } = dependencies;
    this.#sourceVersions.remember(snapshot);
    for (const backend of snapshot.backends) limiters.of(backend, snapshot);
    const changes = changesSinceStatus(sync, inputs, snapshot);
    const isUnfinished = work.lane !== 'requested' && unreportedRevision(sync, snapshot.target) !== undefined;
    return {
      ...dependencies,
      found: 'everything',
      sync,
      work,
      changes,
      sourcesGiveTheSame: changes.includes('source') && (await sourcesGiveTheSame(snapshot)),
      isUnfinished,
      isLeftToRequest: isUnfinished && (await requestedWork(bus, work.object)) !== undefined,
      isStatusUnsaved: sync !== stored,
    };
  }

  async #dependenciesOf(sync: SecretSync, work: SyncWork): Promise<Dependencies> {
    const { seen } = bookkeepingOf(sync.status);
    // Only in the changed lane does the watcher say whether there is a cycle.
    const cycleCandidates = work.lane === 'changed' ? work.ring : seen?.ring;
    const read = async (since: number, trustsWatcher = false): Promise<Dependencies> => {
      const snapshot = await Snapshot.take(this.#reader({ since, trustsWatcher }), sync, cycleCandidates);
      return { snapshot, inputs: inputVersions(sync, snapshot) };
    };

    // Only a poll goes by the watcher's cache. A value with an expiry is probably issued by its read, so it does not.
    const trustsWatcher =
      work.lane === 'due' && !sync.status?.expiresAt && !sync.spec.sources.some(({ params }) => params);
    const found = await read(work.receivedAt, trustsWatcher);
    // A shared copy may be older than the one that another syncer wrote the status from, and would pass for a change.
    if (seen && !agree(seen, found.inputs)) return read(performance.now());
    const confirm = async (): Promise<boolean> => agree(found.inputs, (await read(work.receivedAt)).inputs);
    return trustsWatcher ? { ...found, confirm } : found;
  }

  #reader(freshness: Freshness): ClusterReader {
    const { kube, backpressure } = this.options;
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
