import { type KubeObject, keyOf } from '@freshet/api';
import { hasCode, type KubeClient, list, type Resource } from '@freshet/kube';

export const CORE_SERVICES = ['watcher', 'scheduler', 'syncer'];

const COMPONENT = 'app.kubernetes.io/component';
const labelSelector = `app.kubernetes.io/name=freshet,${COMPONENT} in (${CORE_SERVICES.join()},all,gateway,nats,redis)`;

interface KeyRef {
  name: string;
  key: string;
}

export interface Variable {
  name: string;
  value?: string;
  valueFrom?: { fieldRef?: { fieldPath: string }; secretKeyRef?: KeyRef; configMapKeyRef?: KeyRef };
}

/** A volume, or a part of a projected one. */
export type FileSource = Partial<
  Record<
    'secret' | 'configMap',
    { name?: string; secretName?: string; items?: { key: string; path: string }[] }
  >
>;

interface Container {
  command?: string[];
  args?: string[];
  env?: Variable[];
  volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
}

interface PodSpec {
  serviceAccountName?: string;
  containers: Container[];
  volumes?: (FileSource & { name: string; projected?: { sources?: FileSource[] } })[];
}

interface Deployment extends KubeObject {
  spec: { replicas: number; template: { spec: PodSpec } };
  status?: { readyReplicas?: number };
}

interface Pod extends KubeObject {
  spec: PodSpec;
  status?: { phase?: string; conditions?: { type: string; status: string }[] };
}

const DEPLOYMENTS: Resource<Deployment> = { apiVersion: 'apps/v1', plural: 'deployments' };
const STATEFUL_SETS: Resource<Deployment> = { apiVersion: 'apps/v1', plural: 'statefulsets' };
const PODS: Resource<Pod> = { apiVersion: 'v1', plural: 'pods' };

/** What runs a service, NATS or Redis in the cluster. */
export interface Workload {
  /** Its label: a service, `all`, `nats` or `redis`. */
  component: string;
  /** The name of its Helm release, if it has one. */
  release: string | undefined;
  type: 'deployment' | 'statefulset' | 'pod';
  namespace: string;
  name: string;
  pod: PodSpec;
  wanted: number;
  ready: number;
}

/** The Deployments and StatefulSets, and the pods of services that have none. Without a namespace, in all that may be listed. */
export async function findWorkloads(kube: KubeClient, namespace: string | undefined): Promise<Workload[]> {
  const [deployments, statefulSets, pods] = await Promise.all([
    labelled(kube, DEPLOYMENTS, namespace),
    // An install on existing servers has none, and its doctor need not be allowed to look for them.
    labelled(kube, STATEFUL_SETS, namespace).catch((error: unknown) =>
      hasCode(error, 403) ? [] : Promise.reject(error),
    ),
    labelled(kube, PODS, namespace),
  ]);
  const deployed = [
    ...deployments.map((object) => workloadOf('deployment', object)),
    ...statefulSets.map((object) => workloadOf('statefulset', object)),
  ];
  const bare = pods
    .filter(
      ({ metadata, status }) => !metadata.deletionTimestamp && !/Succeeded|Failed/.test(status?.phase ?? ''),
    )
    .map(({ metadata, spec, status }): Workload => {
      const isReady = status?.conditions?.some(
        ({ type, status: holds }) => type === 'Ready' && holds === 'True',
      );
      return { ...identityOf(metadata), type: 'pod', pod: spec, wanted: 1, ready: isReady ? 1 : 0 };
    })
    .filter(
      (pod) =>
        !deployed.some(
          ({ component, namespace }) => component === pod.component && namespace === pod.namespace,
        ),
    );
  return [...deployed, ...bare];
}

function workloadOf(type: Workload['type'], { metadata, spec, status }: Deployment): Workload {
  const counts = { wanted: spec.replicas, ready: status?.readyReplicas ?? 0 };
  return { ...identityOf(metadata), type, pod: spec.template.spec, ...counts };
}

async function labelled<T extends KubeObject>(
  kube: KubeClient,
  resource: Resource<T>,
  namespace: string | undefined,
): Promise<T[]> {
  const objects: T[] = [];
  try {
    await list(kube, { resource, namespace, labelSelector }, (object) => void objects.push(object));
    return objects;
  } catch (error) {
    if (namespace || !hasCode(error, 403)) throw error;
    // Finding none there says nothing about the other namespaces.
    const own = await labelled(kube, resource, kube.namespace);
    if (own.length === 0) throw error;
    return own;
  }
}

function identityOf({
  namespace = '',
  name,
  labels,
}: KubeObject['metadata']): Pick<Workload, 'component' | 'release' | 'namespace' | 'name'> {
  return {
    component: labels?.[COMPONENT] ?? '',
    release: labels?.['app.kubernetes.io/instance'],
    namespace,
    name,
  };
}

export function servicesOf({ component }: Workload): string[] {
  return component === 'all' ? CORE_SERVICES : [component];
}

export function titleOf(workload: Workload): string {
  return `${workload.type} ${keyOf(workload)}`;
}
