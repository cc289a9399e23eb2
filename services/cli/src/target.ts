import { parseRequeue, type RequeueRequest, type RequeueTarget } from '@freshet/api';
import type { KubeValues } from '@freshet/kube/settings';
import { namedObject } from './scope.ts';
import { UsageError } from './usage-error.ts';

export interface TargetFlags extends Omit<RequeueTarget, 'name'> {
  allNamespaces?: boolean;
}

/** The target that a command's name and flags give. `rest` holds the other fields of a request. */
export async function requestFor(
  name: string | undefined,
  flags: TargetFlags,
  kube: KubeValues,
  rest: object = {},
): Promise<RequeueRequest> {
  const { id, selector, backend, clusterBackend, kind } = flags;
  if (flags.allNamespaces && ((name && !kind) || backend))
    throw new UsageError('a name is looked for in one namespace; use -n, not -A');
  const object = namedObject(name ?? '', flags);
  const isLocal = !flags.allNamespaces && (name || backend || selector);
  const namespace = object.namespace || (isLocal ? await contextNamespace(kube) : undefined);
  const request = { name: object.name, id, selector, backend, clusterBackend, namespace, kind, ...rest };
  const parsed = parseRequeue(Buffer.from(JSON.stringify(request)), Date.now());
  if (!parsed.ok) throw new UsageError(parsed.problem);
  return parsed.value;
}

async function contextNamespace({ kubeconfig, context }: KubeValues): Promise<string> {
  const { KubeClient } = await import('@freshet/kube');
  try {
    return KubeClient.fromKubeconfig(kubeconfig, context).namespace;
  } catch (error) {
    throw new UsageError(
      `give a namespace with -n, since none can be taken from a kubeconfig: ${(error as Error).message}`,
    );
  }
}
