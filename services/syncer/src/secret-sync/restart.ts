import {
  annotationOf,
  ANNOTATIONS,
  bookkeepingOf,
  conditionOf,
  formatTime,
  targetOf,
  SECOND,
  type SecretSync,
  type Workload,
} from '@freshet/api';
import { hasCode, isTransient, type KubeClient, KubeError, type Resource } from '@freshet/kube';
import type { Outcome } from './outcome.ts';
import type { Snapshot } from './snapshot.ts';
import { wasWrittenBefore } from '../target/ownership.ts';
import { unreportedRevision } from '../target/plan.ts';

export interface RestartResult {
  revision: string;
  /** Those that do not exist. One that is created later starts with the new values anyway. */
  missing: string[];
  /** Those that are still owed a restart, each with the cause. */
  failed: string[];
}

/** The revision of a change that pods may have missed. Before its first sync, only a restored Secret has been used. */
export function changedRevision({ sync, target }: Snapshot, outcome: Outcome): string | undefined {
  if (bookkeepingOf(sync.status).written?.name !== targetOf(sync).name) {
    const isChanged = outcome.result === 'synced' && outcome.written.replacesData;
    return isChanged && target && wasWrittenBefore(sync, target) ? outcome.written.revision : undefined;
  }
  // A change whose sync crashed does not wait for the backend to be back.
  if (outcome.result === 'failed') return unreportedRevision(sync, target);
  return outcome.written.changedKeys && outcome.written.revision;
}

/** The revision for which a restart is still outstanding: one that failed, or one that a new spec may have mended. */
export function outstandingRevision({ metadata, status }: SecretSync): string | undefined {
  const { owedRestart, written } = bookkeepingOf(status);
  const isMended =
    conditionOf(status, 'Restarted')?.reason === 'WorkloadNotFound' &&
    status?.observedGeneration !== metadata.generation;
  return owedRestart?.revision ?? (isMended ? written?.revision : undefined);
}

/**
 * Restarts each workload for one revision of the Secret. The revision is written into the workload, so doing it
 * again after a crash changes nothing. Each SecretSync has its own annotation, so none undoes another's restart.
 */
export async function restartWorkloads(
  kube: KubeClient,
  sync: SecretSync,
  revision: string,
): Promise<RestartResult> {
  const result: RestartResult = { revision, missing: [], failed: [] };
  const annotation = annotationOf(sync.metadata.name, ANNOTATIONS.restartedFor);
  for (const workload of sync.spec.restart ?? []) {
    const label = `${workload.kind} ${workload.name}`;
    try {
      await restart(kube, sync.metadata.namespace, workload, annotation, revision);
    } catch (error) {
      if (hasCode(error, 404)) result.missing.push(label);
      else if (error instanceof KubeError) result.failed.push(`${label} (HTTP ${error.code})`);
      else if (isTransient(error)) result.failed.push(`${label} (no reply)`);
      else throw error;
    }
  }
  return result;
}

export function resourceOf(kind: Workload['kind']): Resource {
  return {
    apiVersion: kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1',
    plural: `${kind.toLowerCase()}s`,
  };
}

async function restart(
  kube: KubeClient,
  namespace: string,
  { kind, name }: Workload,
  annotation: string,
  revision: string,
): Promise<void> {
  const metadata = { annotations: { [annotation]: revision } };
  if (kind !== 'Rollout') {
    await kube.patch(resourceOf(kind), { namespace, name }, { spec: { template: { metadata } } });
    return;
  }

  // A change of a Rollout's template would start a release, with its canary steps and manual gates.
  const rollouts = resourceOf(kind);
  const rollout = await kube.get(rollouts, { namespace, name });
  if (rollout?.metadata.annotations?.[annotation] === revision) return;
  // It replaces the pods that are older than this time, and their ages have whole seconds.
  const restartAt = formatTime(Math.ceil(Date.now() / SECOND) * SECOND).replace('.000', '');
  await kube.patch(rollouts, { namespace, name }, { metadata, spec: { restartAt } });
}
