import {
  type BackendRef,
  type KubeObject,
  NAMESPACE_NAME,
  parseSelector,
  type Pod,
  quote,
  type SecretFacts,
  secretFacts,
  type SecretSync,
  type WorkloadObject,
} from '@freshet/api';
import {
  hasCode,
  KubeClient,
  list,
  listLivePods,
  listWorkloads,
  remedyFor,
  type Resource,
  SECRET_SYNCS,
  SECRETS,
} from '@freshet/kube';
import type { KubeValues } from '@freshet/kube/settings';
import { TransportError } from '@freshet/runtime';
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

  syncs(flags: ScopeFlags): Promise<SecretSync[]> {
    const selector = flags.selector === undefined ? undefined : parseSelector(flags.selector);
    if (selector?.ok === false) throw new UsageError(`-l: ${selector.problem}`);
    return this.list(SECRET_SYNCS, this.namespaceFor(flags), flags.selector);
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

  /** By name. The API server sends no data. */
  async secretFactsIn(namespace: string): Promise<Map<string, SecretFacts>> {
    const facts = new Map<string, SecretFacts>();
    const listing = list(this.kube, { resource: SECRETS, namespace, metadataOnly: true }, ({ metadata }) => {
      facts.set(metadata.name, secretFacts(metadata));
    });
    await explained('list secrets', listing);
    return facts;
  }

  async runningIn(namespace: string): Promise<{ workloads: WorkloadObject[]; pods: Pod[] }> {
    const workloads = await explained('list workloads', listWorkloads(this.kube, namespace));
    const pods: Pod[] = [];
    await explained(
      'list pods',
      listLivePods(this.kube, namespace, (pod) => void pods.push(pod)),
    );
    return { workloads, pods };
  }

  get<T extends KubeObject>(resource: Resource<T>, object: BackendRef): Promise<T | undefined> {
    return explained(`get ${resource.plural}`, this.kube.get(resource, object));
  }

  patch<T extends KubeObject>(resource: Resource<T>, object: BackendRef, body: object): Promise<T> {
    return explained(`patch ${resource.plural}`, this.kube.patch(resource, object, body));
  }
}

async function explained<T>(what: string, call: Promise<T>): Promise<T> {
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
