import { SECOND } from '@freshet/api';
import type { Disposition } from '@freshet/queue';
import { sleep } from '@freshet/runtime';
import type { Accesses } from './accesses.ts';
import { type AccessWork, stepOf } from './kind.ts';

/** Time for the cache to show a step's result. */
const SETTLING_MS = 250;
/** A burst of changes causes one pass over the cache. */
const BETWEEN_PASSES_MS = 25;

/**
 * Submits each step at its time. What is due follows from the cached objects, so no timer or message can be lost.
 * Resolves once the signal has aborted and the steps in hand are done.
 */
export async function dispatch(
  accesses: Accesses,
  submit: (work: AccessWork) => Promise<Disposition>,
  stopping: AbortSignal,
): Promise<void> {
  const inHand = new Map<string, Promise<void>>();
  const run = async (uid: string, work: AccessWork): Promise<void> => {
    const disposition = await submit(work);
    await sleep(disposition === 'done' ? SETTLING_MS : disposition.againInMs, stopping);
    inHand.delete(uid);
    accesses.changed.notify();
  };

  stopping.addEventListener('abort', () => accesses.changed.notify());
  while (!stopping.aborted) {
    let next = Date.now() + 5 * SECOND;
    for (const access of accesses.cached()) {
      const { uid, namespace = '', name } = access.metadata;
      const step = inHand.has(uid) ? undefined : stepOf(access);
      if (step && step.at <= Date.now()) inHand.set(uid, run(uid, { object: { namespace, name }, step }));
      else if (step) next = Math.min(next, step.at);
    }
    await sleep(BETWEEN_PASSES_MS);
    await accesses.changed.wait(Math.max(0, next - Date.now()));
  }
  await Promise.all(inHand.values());
}
