/** Suspends and resumes objects, backends and their keys. */
import {
  type Backend,
  type BackendRef,
  describeBackend,
  keyOf,
  quote,
  quoteAll,
  type RequeueTarget,
  type SecretSync,
} from '@freshet/api';
import { suspendingBackendOf } from '@freshet/backends/specs';
import { backendResourceOf, SECRET_SYNCS } from '@freshet/kube';
import { mapInOrder } from '@freshet/runtime';
import { recording } from './change-cause.ts';
import { type Cluster, syncResourceOf, unlessForbidden } from './cluster.ts';
import { identityOf, isSecretSync } from './kinds.ts';
import type { Matches } from './matches.ts';
import { UsageError } from './usage-error.ts';

const PATCHES_AT_ONCE = 8;

export interface Change {
  suspend: boolean;
  /** For a backend: the entries of suspendKeys to add or remove, in place of the whole backend. */
  keys?: string[];
  /** As `changeCause` gives it. */
  cause?: string;
}

/** An object's state afterwards, or why it could not be changed. */
export interface Result extends BackendRef {
  kind: string;
  suspend?: boolean;
  suspendKeys?: string[];
  /** For a SecretSync: the backend that suspends it, whatever its own spec says. */
  suspendedBy?: string;
  /** For a backend: how many SecretSyncs it suspends, if the user may list them all. */
  suspends?: number;
  error?: string;
}

/** The backend that a target names, if it names one. */
export function backendIn({ namespace, backend, clusterBackend }: RequeueTarget): BackendRef | undefined {
  if (backend) return { namespace, name: backend };
  if (clusterBackend && namespace)
    throw new UsageError(
      'a ClusterSecretBackend is suspended for all namespaces; leave -n out, or use --key',
    );
  return clusterBackend ? { name: clusterBackend } : undefined;
}

export function suspendSyncs(
  cluster: Cluster,
  { matches, backend }: Pick<Matches, 'matches' | 'backend'>,
  { suspend, cause }: Change,
): Promise<Result[]> {
  return mapInOrder(PATCHES_AT_ONCE, matches, async (sync) => {
    const result = identityOf(sync);
    try {
      // Any edit of the spec causes a read.
      if (Boolean(sync.spec.suspend) !== suspend)
        await cluster.patch(syncResourceOf(result), result, {
          metadata: { annotations: recording(cause, sync) },
          spec: { suspend: suspend || null },
        });
      return {
        ...result,
        suspend,
        suspendedBy: isSecretSync(sync) ? suspendingBackendOf(sync, { backend }) : undefined,
      };
    } catch (error) {
      return { ...result, error: (error as Error).message };
    }
  });
}

/** Gives no result if there is no such backend. */
export async function suspendBackend(
  cluster: Cluster,
  ref: BackendRef,
  { suspend, keys, cause }: Change,
): Promise<Result[]> {
  const resource = backendResourceOf(ref);
  const backend = await cluster.get(resource, ref);
  if (!backend) return [];
  const metadata = {
    resourceVersion: keys && backend.metadata.resourceVersion,
    annotations: recording(cause, backend),
  };
  const { spec } = await cluster.patch(resource, ref, { metadata, spec: specPatch(backend, suspend, keys) });
  // The API server drops a field that the CRD does not have.
  if (suspend && !(keys ? spec.suspendKeys : spec.suspend))
    throw new Error(`${describeBackend(ref)} is not suspended, because its CRD is too old; upgrade Freshet`);
  const kind = ref.namespace ? 'SecretBackend' : 'ClusterSecretBackend';
  const syncs = await cluster.list(SECRET_SYNCS, ref.namespace).catch(unlessForbidden);
  const suspends = syncs && suspendedBy({ ...backend, spec }, syncs).length;
  return [{ kind, ...ref, suspend: spec.suspend ?? false, suspendKeys: spec.suspendKeys, suspends }];
}

/** Those of the SecretSyncs that this backend suspends. */
export function suspendedBy(backend: Backend, syncs: readonly SecretSync[]): SecretSync[] {
  const around = {
    backend: (ref: BackendRef) => (keyOf(ref) === keyOf(backend.metadata) ? backend : undefined),
  };
  return syncs.filter((sync) => suspendingBackendOf(sync, around));
}

/** As a merge patch, in which null removes a field. */
export function specPatch(
  { spec: { suspendKeys = [] } }: Backend,
  suspend: boolean,
  keys: string[] | undefined,
): { suspend?: true | null; suspendKeys?: string[] | null } {
  if (!keys) return suspend ? { suspend } : { suspend: null, suspendKeys: null };
  if (suspend) return { suspendKeys: [...new Set([...suspendKeys, ...keys])] };
  const unknown = keys.find((key) => !suspendKeys.includes(key));
  if (unknown !== undefined)
    throw new UsageError(
      `--key: ${quote(unknown)} is not in suspendKeys, which holds ${quoteAll(suspendKeys) || 'nothing'}`,
    );
  const left = suspendKeys.filter((key) => !keys.includes(key));
  return { suspendKeys: left.length > 0 ? left : null };
}
