import { type ObjectMeta, SyncFailure, type Trigger } from '@freshet/api';
import type { Locks } from '@freshet/bus';
import type { Access, Accesses } from './accesses.ts';
import { afterAttempt, afterFailedInspection, afterInspection, nextStep, type Step } from './agenda.ts';
import type { Renewer } from './renewer.ts';
import type { Reporter } from './reporter.ts';

export function stepOf({ metadata, grant, state }: Access): Step | undefined {
  return nextStep(state, metadata.annotations, grant.expiryIn !== undefined);
}

/** Takes the step that is due for an access. The state is written last, so a step that is cut short stays due. */
export class Reconciler {
  constructor(
    private readonly accesses: Accesses,
    private readonly locks: Locks,
    private readonly renewer: Renewer,
    private readonly reporter: Reporter,
  ) {}

  async advance({ namespace, name }: ObjectMeta): Promise<void> {
    // No namespace has an underscore, so this is never the lock of a SecretSync.
    const lock = await this.locks.tryAcquire({ namespace: `cosi_${namespace}`, name });
    if (!lock) return;
    try {
      // The cache may not show yet that the step was taken, here or by another replica.
      const access = await this.accesses.read({ namespace, name });
      const step = access && stepOf(access);
      if (step && step.at <= Date.now()) await this.#take(step, access);
    } finally {
      await lock.release();
    }
  }

  async #take(step: Step, access: Access): Promise<void> {
    const { metadata, state } = access;
    switch (step.task) {
      case 'grant':
        return this.#grant(access, step.trigger);
      case 'inspect':
        return this.#inspect(access);
      case 'expire':
        await this.reporter.expired(metadata, state);
        return this.accesses.record(metadata, (now) => ({ ...now, reportedExpiry: state.expiresAt }));
      case 'reject':
        await this.reporter.rejected(metadata, step.problem);
        return this.accesses.record(metadata, (now) => ({ ...now, rejectedRequeueAt: step.text }));
    }
  }

  async #grant(access: Access, trigger: Trigger): Promise<void> {
    const { metadata, state } = access;
    await this.accesses.checkRecordable(metadata);
    const began = Date.now();
    const outcome = await this.renewer.renew(access).catch(asFailure);
    const before = { state, annotations: metadata.annotations };
    const attempt = { trigger, began, ended: Date.now(), before, outcome };
    await this.reporter.attempted(metadata, attempt, afterAttempt(state, attempt));
    await this.accesses.record(metadata, (now) => afterAttempt(now, attempt));
  }

  async #inspect(access: Access): Promise<void> {
    const { metadata, state } = access;
    const began = Date.now();
    const found = await this.renewer.inspect(access).catch(asFailure);
    if (!(found instanceof SyncFailure)) {
      return this.accesses.record(metadata, (now) => afterInspection(now, found, Date.now()));
    }
    // That a Secret may hold an expiry is a reason to look again, and none to grant.
    const before = { state, annotations: metadata.annotations };
    const attempt = { trigger: 'schedule', began, ended: Date.now(), before, outcome: found } as const;
    await this.reporter.attempted(metadata, attempt, afterFailedInspection(state, found, began));
    await this.accesses.record(metadata, (now) => afterFailedInspection(now, found, began));
  }
}

function asFailure(error: unknown): SyncFailure {
  if (error instanceof SyncFailure) return error;
  throw error;
}
