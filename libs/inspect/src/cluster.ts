import {
  API_VERSION,
  type BackendRef,
  CLUSTER_SECRET_SYNC,
  type ClusterSecretSync,
  dataKeyOf,
  type DataKind,
  type KubeObject,
  NAMESPACE_NAME,
  OBJECT_NAME,
  parseSelector,
  type Pod,
  quote,
  type WorkloadObject,
} from '@freshet/api';
import {
  CLUSTER_SECRET_SYNCS,
  discover,
  hasCode,
  KubeClient,
  list,
  listLivePods,
  listWorkloads,
  remedyFor,
  type Resource,
  resourceOf,
  SECRET_SYNCS,
} from '@freshet/kube';
import type { KubeValues } from '@freshet/kube/settings';
import { TransportError } from '@freshet/runtime';
import { type Stored, storedOf } from './chains/stored.ts';
import { type AnySync, requireSyncKind, syncKindNamed } from './kinds.ts';
import type { ScopeFlags } from './scope.ts';
import { UsageError } from './usage-error.ts';

/** A cluster as a command uses it, with failures put into words. */
export class Cluster {
  readonly kube: KubeClient;

  constructor({ kubeconfig, context }: KubeValues) {
    this.kube = KubeClient.fromKubeconfig(kubeconfig, context);
  }

  /** As with kubectl: the one that is given, else the context's. Undefined for all. */
  namespaceFor({ namespace, allNamespaces }: ScopeFlags): string | undefined {
    if (namespace && !NAMESPACE_NAME.pattern.test(namespace))
      throw new UsageError(`-n: ${quote(namespace)} is not a namespace; for all of them use -A`);
    return allNamespaces ? undefined : namespace || this.kube.namespace;
  }

  /** The SecretSyncs in scope, and with -A or --kind the ClusterSecretSyncs. With -A those may be out of sight. */
  async syncs(flags: ScopeFlags, onHidden?: () => void): Promise<AnySync[]> {
    requireSyncKind(flags.kind);
    const kind = flags.kind && syncKindNamed(flags.kind);
    const selector = flags.selector === undefined ? undefined : parseSelector(flags.selector);
    if (selector?.ok === false) throw new UsageError(`-l: ${selector.problem}`);
    if (kind === CLUSTER_SECRET_SYNC) return this.list(CLUSTER_SECRET_SYNCS, undefined, flags.selector);
    const namespace = this.namespaceFor(flags);
    const [syncs, clusterSyncs] = await Promise.all([
      this.list(SECRET_SYNCS, namespace, flags.selector),
      namespace || kind ? [] : this.clusterSyncsIfVisible(flags.selector),
    ]);
    if (!clusterSyncs) onHidden?.();
    return [...syncs, ...(clusterSyncs ?? [])];
  }

  /** Undefined if the user may not list them. A cluster without their CRD has none. */
  async clusterSyncsIfVisible(selector?: string): Promise<ClusterSecretSync[] | undefined> {
    try {
      return await this.list(CLUSTER_SECRET_SYNCS, undefined, selector);
    } catch (error) {
      if (!hasCode((error as Error).cause, 403, 404)) throw error;
      // RBAC answers before the API server finds that there is no such kind.
      return (await discover(this.kube, { apiVersion: API_VERSION, kind: CLUSTER_SECRET_SYNC }))
        ? undefined
        : [];
    }
  }

  async list<T extends KubeObject>(
    resource: Resource<T>,
    namespace?: string,
    labelSelector?: string,
  ): Promise<T[]> {
    const objects: T[] = [];
    const listing = list(
      this.kube,
      { resource, namespace, labelSelector },
      (object) => void objects.push(object),
    );
    await explained(`list ${resource.plural}`, listing);
    return objects;
  }

  /** By `dataKeyOf`. The API server sends no data. */
  async storedIn(kind: DataKind, namespace: string | undefined, name?: string): Promise<Map<string, Stored>> {
    const found = new Map<string, Stored>();
    const resource = resourceOf({ kind });
    // No Secret or ConfigMap has a name that a selector would have to escape.
    if (name !== undefined && !OBJECT_NAME.pattern.test(name)) return found;
    const fieldSelector = name && `metadata.name=${name}`;
    const listing = list(
      this.kube,
      { resource, namespace, fieldSelector, metadataOnly: true },
      ({ metadata }) => {
        found.set(
          dataKeyOf({ kind, namespace: metadata.namespace ?? '', name: metadata.name }),
          storedOf(metadata),
        );
      },
    );
    await explained(`list ${resource.plural}`, listing);
    return found;
  }

  workloadsIn(namespace: string | undefined): Promise<WorkloadObject[]> {
    return explained('list workloads', listWorkloads(this.kube, namespace));
  }

  async podsIn(namespace: string | undefined): Promise<Pod[]> {
    const pods: Pod[] = [];
    await explained(
      'list pods',
      listLivePods(this.kube, namespace, (pod) => void pods.push(pod)),
    );
    return pods;
  }

  get<T extends KubeObject>(resource: Resource<T>, object: BackendRef): Promise<T | undefined> {
    return explained(`get ${resource.plural}`, this.kube.get(resource, object));
  }

  patch<T extends KubeObject>(resource: Resource<T>, object: BackendRef, body: object): Promise<T> {
    return explained(`patch ${resource.plural}`, this.kube.patch(resource, object, body));
  }
}

export function syncResourceOf({ namespace }: BackendRef): Resource<AnySync> {
  return namespace ? SECRET_SYNCS : CLUSTER_SECRET_SYNCS;
}

export async function explained<T>(what: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw new Error(`cannot ${what} (${(error as Error).message})${remedyAfter(error)}`, { cause: error });
  }
}

function remedyAfter(error: unknown): string {
  if (error instanceof TransportError) return '; check KUBECONFIG, and that the cluster is up';
  if (hasCode(error, 409)) return '; it was edited meanwhile, so try again';
  const remedy = !hasCode(error, 403) && remedyFor(error);
  return remedy ? `; ${remedy}` : '';
}

/** For what a tenant may not list, and the command can do without. */
export function unlessForbidden(error: Error): undefined {
  if (!hasCode(error.cause, 403)) throw error;
  return undefined;
}
