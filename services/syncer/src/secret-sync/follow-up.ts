import { bookkeepingOf, type FormerTarget, type SecretSync, targetOf } from '@freshet/api';
import type { KubeClient } from '@freshet/kube';
import { clearFormerTargets } from '../target/former.ts';
import { outstandingRevision, type RestartResult, restartWorkloads } from './restart.ts';

export interface FollowUpResults {
  /** Undefined if no restart was due. */
  restart?: RestartResult;
  /** The former targets that could not be cleared. Undefined if none was tried. */
  uncleared?: FormerTarget[];
}

/**
 * Does what follows from a write, and what is still owed from earlier ones. It needs no backend, and a refusal
 * fails nothing: what was refused stays owed in the status.
 */
export async function followUp(
  kube: KubeClient,
  sync: SecretSync,
  { changedRevision, isWritten }: { changedRevision?: string; isWritten?: boolean } = {},
): Promise<FollowUpResults> {
  if (sync.spec.suspend) return {};
  const { written, owedClearing } = bookkeepingOf(sync.status);
  const replaced = isWritten && written ? [{ name: written.name, merged: Boolean(written.mergedKeys) }] : [];
  const former = [...replaced, ...(owedClearing?.targets ?? [])].filter(
    ({ name }) => name !== targetOf(sync).name,
  );
  const revision = sync.spec.restart?.length ? (changedRevision ?? outstandingRevision(sync)) : undefined;
  return {
    uncleared: await clearFormerTargets(kube, sync, former),
    restart: revision ? await restartWorkloads(kube, sync, revision) : undefined,
  };
}
