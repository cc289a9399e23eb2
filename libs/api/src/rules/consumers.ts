/** Which Pods and workloads use a Secret, and how. */
import type { Container, PodSpec, WorkloadObject } from '../resources/pods.ts';

export interface SecretUse {
  /** The containers that get the Secret when they start, and never again. */
  atStart: string[];
  /** Whether a container that goes on running sees the kubelet's updates of the files. */
  isMounted: boolean;
  /** Whether the kubelet has files to update, if only for an init container that may be waiting for them. */
  hasFiles: boolean;
}

export function secretUseOf(pod: PodSpec | undefined, secretName: string): SecretUse {
  const { containers = [], initContainers = [], volumes = [] } = pod ?? {};
  const ours = volumes.filter(
    ({ secret, projected }) =>
      secret?.secretName === secretName ||
      projected?.sources?.some((source) => source.secret?.name === secretName),
  );
  const mountsOf = ({ volumeMounts = [] }: Container): NonNullable<Container['volumeMounts']> =>
    volumeMounts.filter((mount) => ours.some(({ name }) => name === mount.name));
  const mountsWhole = (container: Container): boolean =>
    mountsOf(container).some(({ subPath, subPathExpr }) => !subPath && !subPathExpr);
  const getsAtStart = (container: Container): boolean =>
    mountsOf(container).some(({ subPath, subPathExpr }) => subPath || subPathExpr) ||
    (container.env ?? []).some(({ valueFrom }) => valueFrom?.secretKeyRef?.name === secretName) ||
    (container.envFrom ?? []).some(({ secretRef }) => secretRef?.name === secretName);

  const all = [...initContainers, ...containers];
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  const isMounted = [...sidecars, ...containers].some(mountsWhole);
  // An init container that alone mounts the Secret has presumably passed a copy on.
  const atStart = all.filter((container) => getsAtStart(container) || (!isMounted && mountsWhole(container)));
  const isOnlyBySubPath = all.flatMap(mountsOf).length > 0 && !all.some(mountsWhole);
  return {
    atStart: atStart.map(({ name }) => name),
    isMounted,
    hasFiles: ours.length > 0 && !isOnlyBySubPath,
  };
}

/** Those of a namespace's workloads that must be restarted to see a change of the Secret. */
export function consumersAmong(workloads: readonly WorkloadObject[], secretName: string): WorkloadObject[] {
  const referencedBy = ({ spec }: WorkloadObject): WorkloadObject | undefined => {
    const ref = spec?.workloadRef;
    return ref && workloads.find(({ kind, metadata }) => kind === ref.kind && metadata.name === ref.name);
  };
  // A change to a Deployment that a Rollout refers to would start a release, so the Rollout is restarted in its place.
  const referenced = new Set(workloads.map(referencedBy));
  return workloads.filter((workload) => {
    const { template } = (referencedBy(workload) ?? workload).spec ?? {};
    return !referenced.has(workload) && secretUseOf(template?.spec, secretName).atStart.length > 0;
  });
}
