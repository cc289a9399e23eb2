import { planRetry, SyncFailure } from '@freshet/api';
import { isTransient, KubeError } from '@freshet/kube';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { extendExpiry } from '../target/expiry.ts';
import { Overtaken } from '../target/refusal.ts';
import { updateFinalizer } from './finalizer.ts';
import type { Keeper } from './keeper.ts';
import { renewLeases } from './renew.ts';
import { pruneReplaced, revokeDue } from './revoke.ts';
import { idOf, retire } from './values.ts';

export interface Maintenance {
  /** Has the backends of all leases, also of those whose source has gone. */
  issuers: Snapshot;
  /** A restart, or the clearing of a former target. Until it is done, a replaced lease may be in use. */
  isRestartOwed: boolean;
  /** The target has just been written, with its expiry. */
  isAfterWrite: boolean;
}

/** Does what kept values need apart from a sync. It reads no value, and whatever fails stays owed in the status. */
export async function maintain(
  keeper: Keeper,
  { issuers, isRestartOwed, isAfterWrite }: Maintenance,
): Promise<void> {
  const { book, snapshot, tools } = keeper;
  const failures: SyncFailure[] = [];
  const attempt = <T>(step: Promise<T>): Promise<T | undefined> =>
    step.catch((error: unknown) => void failures.push(failureOf(error)));

  if (!isAfterWrite && (book.renewal?.at ?? Infinity) <= Date.now()) await attempt(renewLeases(keeper));
  if (!isAfterWrite && keeper.isWritten && keeper.values.issued.size > 0)
    await attempt(extendExpiry(tools.kube, snapshot, keeper.expiresAt));

  if (keeper.isWritten) dropUnused(keeper, isAfterWrite);
  pruneReplaced(keeper, Date.now());
  const { next, waitsFor } = (await attempt(revokeDue(keeper, issuers, isRestartOwed))) ?? {};
  await attempt(updateFinalizer(keeper));
  await attempt(keeper.save());

  const [failure] = failures;
  const retry = failure && planRetry(snapshot.sync.metadata.uid, book.cleanup, Date.now(), failure);
  book.cleanup = retry && retry.at < (next?.at ?? Infinity) ? retry : next;
  const waiting = waitsFor && `A replaced lease waits for the rollout of ${waitsFor}`;
  book.notes = { ...book.notes, cleanup: failure?.message ?? waiting };
}

/** Drops the values of sources that have gone, once the target has lost them too. */
function dropUnused({ values, book, snapshot }: Keeper, isAfterWrite: boolean): void {
  const inSpec = new Set(snapshot.sync.spec.sources.map(idOf));
  const isUnused = (id: string): boolean => !(id in book.written) && (isAfterWrite || !inSpec.has(id));
  for (const id of [...values.issued.keys(), ...values.generated.keys()].filter(isUnused)) {
    retire(values, id);
    values.generated.delete(id);
    delete book.made[id];
  }
}

function failureOf(error: unknown): SyncFailure {
  if (error instanceof SyncFailure) return error;
  if (!(error instanceof KubeError || error instanceof Overtaken || isTransient(error))) throw error;
  const cause = error instanceof KubeError ? ` (HTTP ${error.code})` : '';
  return new SyncFailure(
    'BackendUnavailable',
    `A call to the API server about the kept values failed${cause}; Freshet keeps trying`,
  );
}
