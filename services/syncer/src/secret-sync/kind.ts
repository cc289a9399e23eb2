import {
  bookkeepingOf,
  type Demands,
  isServed,
  keyOf,
  nextSyncOf,
  type ObjectRef,
  type PendingRequest,
  readyOf,
  type SecretSync,
  type SecretSyncStatus,
  SyncFailure,
  type Trigger,
  uniteDemands,
  uniteRequests,
} from '@freshet/api';
import type { Lock } from '@freshet/bus';
import {
  type Idle,
  type Kind,
  type Notice,
  OUTAGE_TIMEOUT_MS,
  type Report,
  warningNotice,
} from '@freshet/engine';
import { type Job, PRIORITY, type Result } from '@freshet/queue';
import type { Backpressure } from '@freshet/runtime';
import type { MountRefresher } from '../delivery/mounts.ts';
import { finalize } from '../kept/finalizer.ts';
import { Keeper, type KeeperTools } from '../kept/keeper.ts';
import type { KnownTargets } from '../target/known.ts';
import type { Attempt } from './attempt.ts';
import { decide } from './decide.ts';
import { followUp } from './follow-up.ts';
import { lagOf } from './lag.ts';
import type { Loaded, Loader, SyncWork } from './load.ts';
import { attemptNotices, DELETED, skipNotice, transitionNotices } from './notices.ts';
import { unreportedExpiryOf } from './schedule.ts';
import {
  statusAfterAttempt,
  statusAfterFollowUp,
  statusWhenBackendSuspends,
  statusWhenSuspended,
  statusWithoutRead,
} from './status.ts';
import type { StatusStore } from './status-store.ts';
import { runSync } from './sync.ts';

const PRIORITY_OF_LANE = { changed: PRIORITY.high, requested: PRIORITY.normal, due: PRIORITY.low };

type Everything = Extract<Loaded, { found: 'everything' }>;
type Deleted = Extract<Loaded, { found: 'deleted' }>;

type Action =
  | { action: 'tell'; notice: Notice }
  | { action: 'save'; sync: SecretSync; status: SecretSyncStatus; notices?: Notice[] }
  | { action: 'finalize'; loaded: Deleted }
  | { action: 'follow up'; loaded: Everything }
  | { action: 'sync'; loaded: Everything; trigger: Trigger };

export interface SecretSyncTools extends KeeperTools {
  loader: Loader;
  statuses: StatusStore;
  targets: KnownTargets;
  mounts: MountRefresher;
}

export class SecretSyncKind implements Kind<SyncWork, Loaded, Action> {
  constructor(private readonly tools: SecretSyncTools) {}

  jobOf({ lane, object, id, renewal, backends, expiryOnly }: SyncWork): Job {
    const job = { namespace: object.namespace, since: id.time };
    if (expiryOnly) return { ...job, id: `expiry ${keyOf(object)}`, priority: PRIORITY.normal };
    const priority = renewal ? PRIORITY.high : PRIORITY_OF_LANE[lane];
    return { ...job, id: `${lane} ${keyOf(object)}`, priority, backends };
  }

  // The sync that holds the object's own lock may be what hangs.
  lockOf({ object, expiryOnly }: SyncWork): ObjectRef {
    return expiryOnly ? { ...object, namespace: `expiry_${object.namespace}` } : object;
  }

  load(work: SyncWork, backpressure: Backpressure): Promise<Loaded> {
    return this.tools.loader.load(work, backpressure);
  }

  decide(loaded: Loaded, now: number): Action | Idle {
    if (loaded.found === 'nothing') {
      const { work } = loaded;
      return work.lane === 'requested'
        ? { action: 'tell', notice: skipNotice(work, DELETED) }
        : { action: 'nothing' };
    }
    if (loaded.found === 'deleted') return { action: 'finalize', loaded };
    const { sync } = loaded;
    const save = (status: SecretSyncStatus): Action => ({ action: 'save', sync, status });
    if (loaded.found === 'same sources')
      return save(statusWithoutRead(sync, now, { secrets: loaded.secrets }));
    if (loaded.found === 'status')
      return unreportedExpiryOf(sync) <= now ? save(statusWithoutRead(sync, now)) : { action: 'nothing' };

    const decision = decide({ ...loaded, now });
    if (decision.action === 'suspend' || decision.action === 'skip')
      return whileSuspended(loaded, decision.action === 'skip', now);
    return decision.action === 'sync' || decision.action === 'follow up' ? { ...decision, loaded } : decision;
  }

  async act(action: Action, lock: Pick<Lock, 'held'>, backpressure: Backpressure): Promise<Report> {
    switch (action.action) {
      case 'tell':
        return { notices: [action.notice] };
      case 'save':
        return this.#report(action.sync, action.status, action.notices);
      case 'finalize':
        return this.#finalize(action.loaded);
      case 'follow up': {
        const { sync, inputs, snapshot, issuers } = action.loaded;
        const results = await followUp(
          this.#keeperFor(action.loaded, Date.now()),
          issuers,
          this.tools.mounts,
        );
        return this.#report(sync, statusAfterFollowUp(sync, inputs, results, snapshot));
      }
      case 'sync':
        return this.#sync(action.loaded, action.trigger, lock, backpressure);
    }
  }

  // The order is kept values, Secret, restart, event, status, acknowledgement: a crash at any point repeats the rest
  // and loses none.
  async #sync(
    loaded: Everything,
    trigger: Trigger,
    lock: Pick<Lock, 'held'>,
    backpressure: Backpressure,
  ): Promise<Report> {
    const { sync, work, snapshot, issuers, inputs, confirm, lastWrite } = loaded;
    const began = Date.now();
    const keeper = this.#keeperFor(loaded, began);
    const outcome = await runSync(keeper, {
      kube: this.tools.kube.withRetries(OUTAGE_TIMEOUT_MS),
      targets: this.tools.targets,
      lock,
      backpressure,
      confirm,
      lastWrite,
    });
    if (outcome === 'overtaken') return { result: 'retry' };

    const { id: workId, dueAt } = work;
    const requests = requestsTo(sync, work);
    const lag =
      outcome.result === 'synced' ? lagOf(requests, { sync, around: snapshot, outcome, began }) : undefined;
    if (lag) this.tools.metrics.lagging.inc({ result: lag.result });
    const attempt: Attempt = {
      trigger,
      workId,
      dueAt,
      inputs,
      demands: keeper.demands,
      requests,
      began,
      ended: Date.now(),
      outcome,
      lag,
    };
    const results = await followUp(keeper, issuers, this.tools.mounts, outcome);
    const status = statusAfterAttempt(sync, attempt, results, snapshot);
    return this.#report(sync, status, attemptNotices(sync, attempt, status));
  }

  async #finalize(loaded: Deleted): Promise<Report> {
    const { sync } = loaded.snapshot;
    try {
      const warning = await finalize(this.#keeperFor(loaded, Date.now()), loaded.issuers);
      return { notices: warning ? [warningNotice(sync.metadata, 'LeaseNotRevoked', warning)] : [] };
    } catch (error) {
      if (!(error instanceof SyncFailure)) throw error;
      const ready = { reason: error.reason, message: `The deletion waits. ${error.message}` };
      // Each new status brings new work, so only the first failure is written.
      if (readyOf(sync.status)?.message.startsWith('The deletion waits')) return { result: 'retry' };
      const status = statusWithoutRead(sync, Date.now(), { ready });
      return { save: () => this.tools.statuses.save(sync, status).then(() => 'retry') };
    }
  }

  #keeperFor({ snapshot, stored, work }: Everything | Deleted, began: number): Keeper {
    const demands = demandsOn(snapshot.sync, work);
    return new Keeper(this.tools, snapshot, stored, { demands, workTime: work.id.time, began });
  }

  #report(sync: SecretSync, status: SecretSyncStatus, notices: Notice[] = []): Report {
    // A renewal and a read can be due at once, and their one timer has fired.
    const isDueAgain = bookkeepingOf(status).kept && (nextSyncOf(status) ?? Infinity) <= Date.now();
    const save = async (): Promise<Result> => {
      const result = await this.tools.statuses.save(sync, status);
      return result === 'done' && isDueAgain ? { againInMs: 100 } : result;
    };
    return { notices: [...notices, ...transitionNotices(sync, status)], save };
  }
}

function demandsOn({ status }: SecretSync, work: SyncWork): Demands {
  const asked = work.lane === 'requested' ? (work.demands ?? { all: work.id.time }) : {};
  return uniteDemands(bookkeepingOf(status).demands, asked);
}

function requestsTo({ status }: SecretSync, work: SyncWork): PendingRequest[] {
  const { requests, served } = bookkeepingOf(status);
  // A message that was replaced during its own sync has passed on requests which that sync has answered.
  return uniteRequests(
    requests,
    work.requests?.filter(({ queuedAs }) => !isServed(queuedAs, served)),
  );
}

function whileSuspended({ sync, work, suspendedBy }: Everything, isRequest: boolean, now: number): Action {
  const request = isRequest
    ? { served: work.id, demands: demandsOn(sync, work), requests: requestsTo(sync, work) }
    : undefined;
  const backend = sync.spec.suspend ? undefined : suspendedBy;
  const status = backend
    ? statusWhenBackendSuspends(sync, backend, now, request)
    : statusWhenSuspended(sync, now, request);
  const message = backend
    ? `${backend} is suspended; the request is served when that is lifted`
    : 'It is suspended; unset spec.suspend to resume';
  return {
    action: 'save',
    sync,
    status,
    notices: isRequest ? [skipNotice(work, { reason: 'Suspended', message })] : [],
  };
}
