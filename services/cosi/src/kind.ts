import { keyOf, MINUTE, type ObjectRef, SyncFailure, type Trigger } from '@freshet/api';
import { badRequeueAtNotice, type Idle, type Kind, type Notice, type Report } from '@freshet/engine';
import { type Job, PRIORITY } from '@freshet/queue';
import type { Access, Accesses } from './accesses.ts';
import { attemptNotice, expiredNotice } from './notices.ts';
import type { Renewer } from './renewer.ts';
import type { State } from './state.ts';
import { afterAttempt, afterFailedInspection, afterInspection, nextStep, type Step } from './steps.ts';

/** An access for which the cache shows a step that is due. */
export interface AccessWork {
  object: ObjectRef;
  step: Step;
}

type Action = Step & { access: Access };

export function stepOf({ metadata, grant, state }: Access): Step | undefined {
  return nextStep(state, metadata.annotations, grant.expiryIn !== undefined);
}

/** Takes the step that is due for an access. The state is written last, so a step that is cut short stays due. */
export class BucketAccessKind implements Kind<AccessWork, Access | undefined, Action> {
  constructor(
    private readonly accesses: Accesses,
    private readonly renewer: Renewer,
  ) {}

  jobOf({ object, step }: AccessWork): Job {
    const backends = step.action === 'grant' ? [{ key: 'driver', version: '0' }] : [];
    return {
      id: keyOf(object),
      namespace: object.namespace,
      priority: PRIORITY.normal,
      since: step.at,
      backends,
      maxBackoffMs: 5 * MINUTE,
    };
  }

  // No namespace has an underscore, so this is never the lock of a SecretSync.
  lockOf({ object: { namespace, name } }: AccessWork): ObjectRef {
    return { namespace: `cosi_${namespace}`, name };
  }

  // The cache may not show yet that the step was taken, here or by another replica.
  load({ object }: AccessWork): Promise<Access | undefined> {
    return this.accesses.read(object);
  }

  decide(access: Access | undefined, now: number): Action | Idle {
    const step = access && stepOf(access);
    return step && step.at <= now ? { ...step, access } : { action: 'nothing' };
  }

  async act(step: Action): Promise<Report> {
    const { access } = step;
    const { metadata, state } = access;
    switch (step.action) {
      case 'grant':
        return this.#grant(access, step.trigger);
      case 'inspect':
        return this.#inspect(access);
      case 'expire':
        return this.#report(access, [expiredNotice(metadata, state)], (now) => ({
          ...now,
          reportedExpiry: state.expiresAt,
        }));
      case 'reject': {
        const notice = badRequeueAtNotice(metadata, step.problem, `BucketAccess ${keyOf(metadata)}`);
        return this.#report(access, [notice], (now) => ({ ...now, rejectedRequeueAt: step.text }));
      }
    }
  }

  async #grant(access: Access, trigger: Trigger): Promise<Report> {
    const { metadata, state } = access;
    await this.accesses.checkRecordable(metadata);
    const began = Date.now();
    const outcome = await this.renewer.renew(access).catch(asFailure);
    const attempt = {
      trigger,
      began,
      ended: Date.now(),
      before: { state, annotations: metadata.annotations },
      outcome,
    };
    const change = (now: State): State => afterAttempt(now, attempt);
    return this.#report(access, [attemptNotice(metadata, attempt, change(state))], change);
  }

  async #inspect(access: Access): Promise<Report> {
    const began = Date.now();
    const outcome = await this.renewer.inspect(access).catch(asFailure);
    if (!(outcome instanceof SyncFailure))
      return this.#report(access, [], (now) => afterInspection(now, outcome, Date.now()));
    // That a Secret may hold an expiry is a reason to look again, and none to grant.
    const attempt = { trigger: 'schedule', began, ended: Date.now(), outcome } as const;
    const change = (now: State): State => afterFailedInspection(now, outcome, began);
    return this.#report(access, [attemptNotice(access.metadata, attempt, change(access.state))], change);
  }

  #report({ metadata }: Access, notices: Notice[], change: (state: State) => State): Report {
    return { notices, save: () => this.accesses.record(metadata, change).then(() => 'done') };
  }
}

function asFailure(error: unknown): SyncFailure {
  if (error instanceof SyncFailure) return error;
  throw error;
}
