import type { KubeClient } from './client.ts';
import { hasCode } from './errors.ts';
import { apiRootOf, type Resource } from './resources.ts';

export interface ServedKind extends Resource {
  namespaced: boolean;
}

/** How the API server routes a kind. Undefined if it is not installed. */
export async function discover(
  kube: KubeClient,
  { apiVersion, kind }: { apiVersion: string; kind: string },
): Promise<ServedKind | undefined> {
  interface ResourceList {
    resources?: { name: string; kind: string; namespaced: boolean }[];
  }
  try {
    const { resources = [] } = await kube.call<ResourceList>('GET', apiRootOf(apiVersion));
    const found = resources.find((resource) => resource.kind === kind && !resource.name.includes('/'));
    return found && { apiVersion, plural: found.name, namespaced: found.namespaced };
  } catch (error) {
    if (hasCode(error, 404)) return undefined;
    throw error;
  }
}
