import {
  type Backend,
  type BackendRef,
  keyOf,
  matchesLabels,
  parseSelector,
  type RequeueTarget,
  type SecretSync,
} from '@freshet/api';
import { CLUSTER_SECRET_BACKENDS, SECRET_BACKENDS, SECRET_SYNCS } from '@freshet/kube';
import { Catalog } from '@freshet/watcher/catalog';
import { type Cluster, unlessForbidden } from './cluster.ts';

export interface Matches {
  matches: SecretSync[];
  /** Every SecretSync that was listed. */
  catalog: Catalog;
  backend: (ref: BackendRef) => Backend | undefined;
  /** Set if the user may list only this namespace. */
  onlyIn?: string;
}

/** Matches a target as the watcher matches a request. */
export async function findMatches(cluster: Cluster, target: RequeueTarget): Promise<Matches> {
  const everywhere = await cluster.list(SECRET_SYNCS).catch(unlessForbidden);
  const onlyIn = everywhere ? undefined : cluster.namespaceFor(target);
  const syncs = everywhere ?? (await cluster.list(SECRET_SYNCS, onlyIn));
  const lists = await Promise.all([
    cluster.list(SECRET_BACKENDS, onlyIn).catch(unlessForbidden),
    cluster.list(CLUSTER_SECRET_BACKENDS).catch(unlessForbidden),
  ]);
  const backends = new Map(lists.flatMap((list = []) => list).map((each) => [keyOf(each.metadata), each]));
  const backend = (ref: BackendRef): Backend | undefined => backends.get(keyOf(ref));
  const catalog = new Catalog(() => true, backend);
  for (const sync of syncs) catalog.set(keyOf(sync.metadata), sync);

  const selector = target.selector === undefined ? undefined : parseSelector(target.selector);
  const matches = selector?.ok
    ? syncs.filter(
        ({ metadata: { namespace, labels } }) =>
          namespace === (target.namespace ?? namespace) && matchesLabels(selector.value, labels),
      )
    : catalog.match(target);
  return { matches, catalog, backend, onlyIn };
}
