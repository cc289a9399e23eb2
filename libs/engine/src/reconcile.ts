import type { Locks } from '@freshet/bus';
import type { Result } from '@freshet/queue';
import type { Backpressure, Clock } from '@freshet/runtime';
import type { Idle, Kind } from './kind.ts';
import type { Reporter } from './reporter.ts';

export interface ReconcileTools {
  locks: Pick<Locks, 'tryAcquire'>;
  reporter: Pick<Reporter, 'publish'>;
  clock: Clock;
}

/** Turns "look at this object" into whatever the object needs. If it throws, the work is tried again. */
export async function reconcile<Work, Loaded, Action extends { action: string }>(
  { locks, reporter, clock }: ReconcileTools,
  kind: Kind<Work, Loaded, Action>,
  work: Work,
  backpressure: Backpressure,
): Promise<Result> {
  const lock = await locks.tryAcquire(kind.lockOf(work));
  if (!lock) return 'locked';
  try {
    const decision = kind.decide(await kind.load(work, backpressure), clock.now());
    if (isIdle(decision)) return decision.action === 'wait' ? { againInMs: decision.ms } : 'done';

    const { notices = [], save, result = 'done' } = await kind.act(decision, lock, backpressure);
    for (const notice of notices) await reporter.publish(notice);
    return save ? await save() : result;
  } finally {
    await lock.release();
  }
}

function isIdle(decision: { action: string }): decision is Idle {
  return decision.action === 'nothing' || decision.action === 'wait';
}
