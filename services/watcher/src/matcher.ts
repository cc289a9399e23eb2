import type { KubeObject, ObjectRef, RequeueTarget } from '@freshet/api';
import { hasCode, type KubeClient, list, SECRET_SYNCS } from '@freshet/kube';
import { type Catalog, concernsSecretSyncs } from './catalog.ts';

export type Match = ObjectRef & { uid: string };

/**
 * The objects that a request names. The cache may lag, which is harmless for what is in a spec, since a new spec
 * is read anyway. A new label causes no read, so a selector is put to the API server.
 */
export async function findMatches(
  kube: KubeClient,
  catalog: Catalog,
  target: RequeueTarget,
): Promise<Match[]> {
  if (!concernsSecretSyncs(target)) return [];
  const { namespace, selector } = target;
  if (selector === undefined) return catalog.match(target).map(({ metadata }) => metadata);

  const matches: Match[] = [];
  const collection = {
    resource: SECRET_SYNCS,
    namespace,
    labelSelector: selector.replace(/\s+/g, ' '),
    metadataOnly: true,
  };
  await list<KubeObject>(kube, collection, ({ metadata }) => {
    matches.push({ namespace: metadata.namespace ?? '', name: metadata.name, uid: metadata.uid });
  }).catch((error: unknown) => {
    // No label can match a selector that the API server refuses.
    if (!hasCode(error, 400)) throw error;
  });
  return matches;
}
