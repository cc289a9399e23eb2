import { keyOf, type ObjectRef, type SecretSync, type SecretSyncStatus, type Trigger } from '@freshet/api';
import type { Lock } from '@freshet/bus';
import { type Idle, type Kind, type Notice, OUTAGE_TIMEOUT_MS, type Report } from '@freshet/engine';
import type { KubeClient } from '@freshet/kube';
import { type Job, PRIORITY } from '@freshet/queue';
import type { Providers } from '../backends/providers.ts';
import { decide } from './decide.ts';
import { followUp } from './follow-up.ts';
import type { Loaded, Loader, SyncWork } from './load.ts';
import { attemptNotice, skipNotice, transitionNotices } from './notices.ts';
import type { Attempt } from './outcome.ts';
import { changedRevision } from './restart.ts';
import { unreportedExpiryOf } from './schedule.ts';
import { statusAfterAttempt, statusWhenSuspended, statusWithoutRead } from './status.ts';
import type { StatusStore } from './status-store.ts';
import { runSync } from './sync.ts';

const PRIORITY_OF_LANE = { changed: PRIORITY.high, requested: PRIORITY.normal, due: PRIORITY.low };

type Everything = Extract<Loaded, { found: 'everything' }>;

type Action =
  | { action: 'skip'; work: SyncWork; reason: 'Deleted' | 'Suspended' }
  | { action: 'save'; sync: SecretSync; status: SecretSyncStatus }
  | { action: 'follow up'; loaded: Everything }
  | { action: 'sync'; loaded: Everything; trigger: Trigger };

export interface SecretSyncTools {
  kube: KubeClient;
  loader: Loader;
  providers: Providers;
  statuses: StatusStore;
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

  load(work: SyncWork): Promise<Loaded> {
    return this.tools.loader.load(work);
  }

  decide(loaded: Loaded, now: number): Action | Idle {
    if (loaded.found === 'nothing') {
      const { work } = loaded;
      return work.lane === 'requested' ? { action: 'skip', work, reason: 'Deleted' } : { action: 'nothing' };
    }
    const { sync } = loaded;
    const save = (status: SecretSyncStatus): Action => ({ action: 'save', sync, status });
    if (loaded.found === 'same sources')
      return save(statusWithoutRead(sync, now, { secrets: loaded.secrets }));
    if (loaded.found === 'status')
      return unreportedExpiryOf(sync) <= now ? save(statusWithoutRead(sync, now)) : { action: 'nothing' };

    const decision = decide({ ...loaded, now });
    if (decision.action === 'suspend') return save(statusWhenSuspended(sync, now));
    if (decision.action === 'skip') return { action: 'skip', work: loaded.work, reason: 'Suspended' };
    return decision.action === 'sync' || decision.action === 'follow up' ? { ...decision, loaded } : decision;
  }

  async act(action: Action, lock: Pick<Lock, 'held'>): Promise<Report> {
    switch (action.action) {
      case 'skip':
        return { notices: [skipNotice(action.work, action.reason)] };
      case 'save':
        return this.#report(action.sync, action.status);
      case 'follow up': {
        const { sync, inputs } = action.loaded;
        const results = await followUp(this.tools.kube, sync);
        return this.#report(
          sync,
          statusWithoutRead(sync, Date.now(), { secrets: inputs.secrets, ...results }),
        );
      }
      case 'sync':
        return this.#sync(action.loaded, action.trigger, lock);
    }
  }

  // The order is Secret, restart, event, status, acknowledgement: a crash at any point repeats the rest and loses none.
  async #sync(loaded: Everything, trigger: Trigger, lock: Pick<Lock, 'held'>): Promise<Report> {
    const { kube, providers } = this.tools;
    const { sync, work, snapshot, inputs, confirm } = loaded;
    const began = Date.now();
    const outcome = await runSync(snapshot, {
      kube: kube.withRetries(OUTAGE_TIMEOUT_MS),
      providers,
      lock,
      confirm,
    });
    if (outcome === 'overtaken') return { result: 'retry' };

    const attempt: Attempt = {
      trigger,
      workId: work.id,
      dueAt: work.dueAt,
      inputs,
      began,
      ended: Date.now(),
      outcome,
    };
    const results = await followUp(kube, sync, {
      changedRevision: changedRevision(snapshot, outcome),
      isWritten: outcome.result === 'synced',
    });
    const status = statusAfterAttempt(sync, attempt, results);
    return this.#report(sync, status, [attemptNotice(sync, attempt, status)]);
  }

  #report(sync: SecretSync, status: SecretSyncStatus, notices: Notice[] = []): Report {
    return {
      notices: [...notices, ...transitionNotices(sync, status)],
      save: () => this.tools.statuses.save(sync, status),
    };
  }
}
