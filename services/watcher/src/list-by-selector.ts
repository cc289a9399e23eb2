import type { KubeObject, ObjectRef } from '@freshet/api';
import { hasCode, type KubeClient, list, type Resource } from '@freshet/kube';

export type Match = ObjectRef & { uid: string };

/** In one namespace, or else in the whole cluster. Throws if the listing is refused. */
export async function listBySelector(
  kube: KubeClient,
  resource: Resource,
  namespace: string | undefined,
  selector: string,
): Promise<Match[]> {
  if (namespace && !kube.scope.covers(namespace)) return [];
  const matches: Match[] = [];
  const labelSelector = selector.replace(/\s+/g, ' ') || undefined;
  await list(kube, { resource, namespace, labelSelector, metadataOnly: true }, ({ metadata }: KubeObject) => {
    matches.push({ namespace: metadata.namespace ?? '', name: metadata.name, uid: metadata.uid });
  }).catch((error: unknown) => {
    // No label can match a selector that the API server refuses.
    if (!hasCode(error, 400)) throw error;
  });
  return matches;
}
