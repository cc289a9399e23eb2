import type { KubeObject, SecretSync, Workload } from '@freshet/api';
import { hasCode, type KubeClient } from '@freshet/kube';
import { resourceOf } from '../secret-sync/restart.ts';

export interface WorkloadState extends KubeObject {
  spec?: { replicas?: number; paused?: boolean; restartAt?: string };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    readyReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
    restartedAt?: string;
  };
}

/** The workloads of spec.restart that may still have pods with an older value. */
export async function unfinishedRollouts(
  kube: KubeClient,
  { metadata, spec }: SecretSync,
): Promise<string[]> {
  const unfinished: string[] = [];
  for (const { kind, name } of spec.restart ?? []) {
    // A dry run of an empty patch gives the object, and needs no right beyond that to restart it.
    const state = await kube
      .checkPatchable<WorkloadState>(resourceOf(kind), { namespace: metadata.namespace, name })
      .catch((error: unknown) => (hasCode(error, 404) ? undefined : Promise.reject(error)));
    if (state && !isRolledOut(kind, state)) unfinished.push(`${kind} ${name}`);
  }
  return unfinished;
}

/** As `kubectl rollout status` judges it. A partition or an OnDelete strategy that leaves old pods is unfinished. */
export function isRolledOut(
  kind: Workload['kind'],
  { metadata, spec = {}, status = {} }: WorkloadState,
): boolean {
  if (kind === 'Rollout')
    return !spec.restartAt || Date.parse(status.restartedAt ?? '') >= Date.parse(spec.restartAt);
  if (spec.paused || (status.observedGeneration ?? 0) < (metadata.generation ?? 0)) return false;
  if (kind === 'DaemonSet') {
    const { desiredNumberScheduled = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = status;
    return Math.min(updatedNumberScheduled, numberAvailable) >= desiredNumberScheduled;
  }
  const { replicas = 0, updatedReplicas = 0 } = status;
  const working = (kind === 'Deployment' ? status.availableReplicas : status.readyReplicas) ?? 0;
  return Math.min(updatedReplicas, working) >= Math.max(spec.replicas ?? 1, replicas);
}
