import { isDeepStrictEqual } from 'node:util';
import {
  type ClusterSecretSync,
  type ClusterSecretSyncStatus,
  type CopyInputs,
  isServed,
  namespacesVersion,
  type ObjectRef,
  progressOf,
  readyOf,
  type Trigger,
} from '@freshet/api';
import type { Lock } from '@freshet/bus';
import type { Idle, Kind, Notice, Report } from '@freshet/engine';
import { CLUSTER_SECRET_SYNCS, hasCode, type KubeClient } from '@freshet/kube';
import { type Job, PRIORITY, type Result } from '@freshet/queue';
import type { Backpressure } from '@freshet/runtime';
import type { SyncWork } from '../secret-sync/load.ts';
import { DELETED, skipNotice, transitionNotices } from '../secret-sync/notices.ts';
import { versionOfSources } from './content.ts';
import { decide } from './decide.ts';
import type { FanOut } from './fan-out.ts';
import { load, type Loaded, type Surveyed } from './load.ts';
import { attemptNotices } from './notices.ts';
import {
  asSecretSync,
  statusAfterAttempt,
  statusWhenNotServed,
  statusWhenSuspended,
  statusWithoutSync,
} from './status.ts';
import { clearStrays, syncCopies } from './sync.ts';

/** All ClusterSecretSyncs together have the share of one namespace. No real one has an underscore. */
const NAMESPACE = 'cluster_syncs';

type Action =
  | { action: 'tell'; notice: Notice }
  | { action: 'save'; object: ClusterSecretSync; status: ClusterSecretSyncStatus; notices: Notice[] }
  | { action: 'sync'; loaded: Surveyed; trigger: Trigger; namespaces: string[] };

export class ClusterSecretSyncKind implements Kind<SyncWork, Loaded, Action> {
  constructor(
    private readonly kube: KubeClient,
    private readonly fanOut: FanOut,
  ) {}

  jobOf({ lane, object, id }: SyncWork): Job {
    const priority = lane === 'requested' ? PRIORITY.normal : PRIORITY.high;
    return { id: `${lane} ${NAMESPACE}/${object.name}`, namespace: NAMESPACE, priority, since: id.time };
  }

  lockOf({ object }: SyncWork): ObjectRef {
    return { namespace: NAMESPACE, name: object.name };
  }

  load(work: SyncWork, backpressure: Backpressure): Promise<Loaded> {
    return load(this.kube, backpressure, work);
  }

  decide(loaded: Loaded, now: number): Action | Idle {
    const { work } = loaded;
    const isRequest = work.lane === 'requested';
    if (loaded.found === 'nothing')
      return isRequest ? { action: 'tell', notice: skipNotice(work, DELETED) } : { action: 'nothing' };
    const { object } = loaded;
    if (loaded.found === 'object') {
      const status = (loaded.isServed ? statusWhenSuspended : statusWhenNotServed)(object, now);
      const ready = readyOf(status);
      return { action: 'save', object, status, notices: isRequest && ready ? [skipNotice(work, ready)] : [] };
    }
    const decision = decide(
      { ...loaded, inputs: { ...inputsOf(loaded), drifted: work.survey?.drifted?.version } },
      now,
    );
    if (decision.action === 'report')
      return { action: 'save', object, status: statusWithoutSync(object, now), notices: [] };
    return decision.action === 'sync' ? { ...decision, loaded } : decision;
  }

  async act(action: Action, lock: Pick<Lock, 'held'>): Promise<Report> {
    if (action.action === 'tell') return { notices: [action.notice] };
    if (action.action === 'save') return this.#report(action.object, action.status, action.notices);

    const { loaded, trigger, namespaces } = action;
    const { object, work, matching, listedAt } = loaded;
    const [began, inputs] = [Date.now(), inputsOf(loaded)];
    const outcome = await syncCopies(
      this.fanOut,
      loaded,
      { namespaces, cycle: inputs.cycle, now: began },
      lock,
    );
    if (!outcome) return { result: 'retry' };
    const uncleared = await clearStrays(this.kube, loaded);

    const served = trigger === 'request' ? work.id : undefined;
    const attempt = {
      began,
      ended: Date.now(),
      served,
      inputs,
      matching: matching.length,
      listedAt,
      outcome,
      uncleared,
    };
    const status = statusAfterAttempt(object, attempt);
    // A message that was replaced during its own sync has passed on requests which that sync has answered.
    const requests = (work.requests ?? []).filter(
      ({ queuedAs }) => !isServed(queuedAs, progressOf(object.status).served),
    );
    return this.#report(
      object,
      status,
      attemptNotices(object, { trigger, requests, dueAt: work.dueAt }, attempt, status),
    );
  }

  #report(object: ClusterSecretSync, status: ClusterSecretSyncStatus, notices: Notice[]): Report {
    return {
      notices: [...notices, ...transitionNotices(asSecretSync(object), status)],
      save: () => this.#save(object, status),
    };
  }

  async #save(object: ClusterSecretSync, status: ClusterSecretSyncStatus): Promise<Result> {
    try {
      await this.kube.replaceStatus(CLUSTER_SECRET_SYNCS, object, status);
      return 'done';
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      const latest = await this.kube.get(CLUSTER_SECRET_SYNCS, object.metadata);
      if (latest?.metadata.uid !== object.metadata.uid) return 'done';
      // An edit of the object meanwhile costs another write, and no other look at the copies.
      const isOnlyEdited =
        latest.metadata.resourceVersion !== object.metadata.resourceVersion &&
        isDeepStrictEqual(latest.status, object.status);
      return isOnlyEdited ? this.#save(latest, status) : 'retry';
    }
  }
}

/**
 * A request brings no survey. A cycle then stays as the status has it. No unwanted copy is accounted for, so the
 * watcher names those that are left again.
 */
function inputsOf({ object, work: { survey }, sources, matching }: Surveyed): Omit<CopyInputs, 'drifted'> {
  const { cycle } = progressOf(object.status).inputs ?? {};
  return {
    sources: versionOfSources(sources),
    namespaces: namespacesVersion(matching.map(({ name }) => name)),
    strays: survey?.strays.version ?? '',
    cycle: survey?.cycle ?? cycle,
  };
}
