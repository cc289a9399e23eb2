import { bookkeepingOf, type FormerTarget, type KeptStatus, targetOf } from '@freshet/api';
import type { Keeper } from '../kept/keeper.ts';
import { summaryOf } from '../kept/summary.ts';
import { maintain } from '../kept/maintain.ts';
import { clearFormerTargets } from '../target/former.ts';
import type { Outcome } from './outcome.ts';
import { changedRevision, outstandingRevision, type RestartResult, restartWorkloads } from './restart.ts';
import type { Snapshot } from './snapshot.ts';

export interface FollowUpResults {
  /** Undefined if no restart was due. */
  restart?: RestartResult;
  /** The former targets that could not be cleared. Undefined if none was tried. */
  uncleared?: FormerTarget[];
  kept?: KeptStatus;
  /** Set if a renewal may have moved it. */
  expiresAt?: number;
}

/**
 * Does what follows from a sync's outcome, and what is still owed from earlier ones. It reads no value, and a refusal
 * fails nothing: what was refused stays owed in the status.
 */
export async function followUp(
  keeper: Keeper,
  issuers: Snapshot,
  outcome?: Outcome,
): Promise<FollowUpResults> {
  const { kube } = keeper.tools;
  const { sync } = keeper.snapshot;
  if (sync.spec.suspend) return {};
  const isAfterWrite = outcome?.result === 'synced';
  const { written, owedClearing } = bookkeepingOf(sync.status);
  const replaced =
    isAfterWrite && written ? [{ name: written.name, merged: Boolean(written.mergedKeys) }] : [];
  const former = [...replaced, ...(owedClearing?.targets ?? [])].filter(
    ({ name }) => name !== targetOf(sync).name,
  );
  const uncleared = await clearFormerTargets(kube, sync, former);

  const revision = (outcome && changedRevision(keeper.snapshot, outcome)) ?? outstandingRevision(sync);
  const restart =
    revision && sync.spec.restart?.length ? await restartWorkloads(kube, sync, revision) : undefined;

  const isRestartOwed = uncleared.length > 0 || Boolean(restart?.failed.length);
  if (isAfterWrite || !outcome) await maintain(keeper, { issuers, isRestartOwed, isAfterWrite });
  const kept = summaryOf(keeper, Date.now());
  return { uncleared, restart, kept, expiresAt: kept && keeper.isWritten ? keeper.expiresAt : undefined };
}
