import { type KubeObject, NAMESPACE_NAME, parseSelector, quote, type SecretSync } from '@freshet/api';
import { hasCode, KubeClient, list, remedyFor, type Resource, SECRET_SYNCS } from '@freshet/kube';
import { TransportError } from '@freshet/runtime';
import type { ScopeFlags } from './scope.ts';
import { UsageError } from './usage-error.ts';

/** Reads a cluster for a command, with failures put into words. */
export class Cluster {
  readonly #kube: KubeClient;

  constructor(kubeconfig: string) {
    this.#kube = KubeClient.fromKubeconfig(kubeconfig);
  }

  /** As with kubectl: the one that is given, else the context's. Undefined for all. */
  namespaceFor({ namespace, allNamespaces }: ScopeFlags): string | undefined {
    if (namespace && !NAMESPACE_NAME.pattern.test(namespace))
      throw new UsageError(`-n: ${quote(namespace)} is not a namespace; for all of them use -A`);
    return allNamespaces ? undefined : namespace || this.#kube.namespace;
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
    try {
      await list(this.#kube, { resource, namespace, labelSelector }, (object) => void objects.push(object));
    } catch (error) {
      const remedy =
        error instanceof TransportError
          ? 'check KUBECONFIG, and that the cluster is up'
          : !hasCode(error, 403) && remedyFor(error);
      throw new Error(
        `cannot list ${resource.plural} (${(error as Error).message})${remedy ? `; ${remedy}` : ''}`,
        { cause: error },
      );
    }
    return objects;
  }
}

/** For what a tenant may not list, and the command can do without. */
export function unlessForbidden(error: Error): undefined {
  if (!hasCode(error.cause, 403)) throw error;
  return undefined;
}
