/** How far the restart of a workload has got. */
import { ANNOTATIONS } from '../resources/objects.ts';
import type { WorkloadObject } from '../resources/pods.ts';
import { annotationOf } from './field-ownership.ts';

/** The revision of its Secret for which this SecretSync last restarted the workload. */
export function restartedRevisionOf(
  { kind, metadata, spec }: WorkloadObject,
  syncName: string,
): string | undefined {
  const { annotations } = (kind === 'Rollout' ? metadata : spec?.template?.metadata) ?? {};
  return annotations?.[annotationOf(syncName, ANNOTATIONS.restartedFor)];
}

/** As `kubectl rollout status` judges it. A partition or an OnDelete strategy that leaves old pods is unfinished. */
export function isRolledOut(workload: WorkloadObject): boolean {
  const { kind, spec = {}, status = {} } = workload;
  if (kind === 'Rollout')
    return !spec.restartAt || Date.parse(status.restartedAt ?? '') >= Date.parse(spec.restartAt);
  const { availableReplicas, readyReplicas, numberAvailable } = status;
  const working = { Deployment: availableReplicas, StatefulSet: readyReplicas, DaemonSet: numberAvailable };
  return isUpdated(workload) && (working[kind] ?? 0) >= podCountOf(workload);
}

/** Why old pods will stay although the workload's template has changed. */
export function restartBlockerOf(workload: WorkloadObject): string | undefined {
  const { kind, spec: { replicas, paused, updateStrategy } = {} } = workload;
  if (kind === 'Rollout' || replicas === 0 || isUpdated(workload)) return undefined;
  if (paused) return 'it is paused; resume it';
  if (updateStrategy?.type === 'OnDelete') return 'its update strategy is OnDelete; delete its pods';
  return updateStrategy?.rollingUpdate?.partition ? 'its update has a partition; lower that to 0' : undefined;
}

/** How many pods it has or should have, whichever is more. */
export function podCountOf({ kind, spec = {}, status = {} }: WorkloadObject): number {
  return kind === 'DaemonSet'
    ? (status.desiredNumberScheduled ?? 0)
    : Math.max(spec.replicas ?? 1, status.replicas ?? 0);
}

function isUpdated(workload: WorkloadObject): boolean {
  const { observedGeneration = 0, updatedReplicas, updatedNumberScheduled } = workload.status ?? {};
  const updated = updatedReplicas ?? updatedNumberScheduled ?? 0;
  return observedGeneration >= (workload.metadata.generation ?? 0) && updated >= podCountOf(workload);
}
