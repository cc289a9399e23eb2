import { concernsSecretSyncs, type KubeObject, type ObjectRef, type RequeueTarget } from '@freshet/api';
import { hasCode, type KubeClient, list, type Resource, SECRET_BACKENDS, SECRET_SYNCS } from '@freshet/kube';
import type { Caches } from './caches.ts';

export type Match = ObjectRef & { uid: string };

export interface Matches {
  matches: Match[];
  /** The namespaces that may hold more, but whose listing was refused. */
  unlisted: string[];
}

/**
 * Finds the SecretSyncs that a request names. The cache may lag, which is harmless for what is in a spec, since a
 * new spec is read anyway. A new label causes no read, so a selector is put to the API server.
 */
export class Matcher {
  constructor(
    private readonly kube: KubeClient,
    private readonly caches: Pick<Caches, 'catalog' | 'knows' | 'isDeleted'>,
  ) {}

  async match(target: RequeueTarget): Promise<Matches> {
    if (!concernsSecretSyncs(target)) return { matches: [], unlisted: [] };
    const { namespace, selector, id } = target;
    if (selector !== undefined) return this.#list(namespace, selector);
    // It takes an object's backend to tell which other spellings of an id it answers to.
    const resources = id === undefined ? [SECRET_SYNCS] : [SECRET_SYNCS, SECRET_BACKENDS];
    return {
      matches: this.caches.catalog.match(target).map(({ metadata }) => metadata),
      unlisted: (namespace ? [namespace] : this.kube.scope.namespaces).filter((part) =>
        resources.some((resource) => !this.caches.knows(resource, part)),
      ),
    };
  }

  /** Undefined while some request could not be matched there. */
  async allIn(namespace: string): Promise<Match[] | undefined> {
    if (!this.caches.knows(SECRET_SYNCS, namespace)) return undefined;
    const { matches, unlisted } = await this.#list(namespace, '');
    return unlisted.length > 0 ? undefined : matches;
  }

  async #list(namespace: string | undefined, selector: string): Promise<Matches> {
    const { scope } = this.kube;
    const lists: Match[][] = [];
    const unlisted: string[] = [];
    for (const part of namespace ? [namespace] : scope.partsOf(SECRET_SYNCS)) {
      try {
        lists.push(await listBySelector(this.kube, SECRET_SYNCS, part, selector));
      } catch (error) {
        if (!part || !scope.isLimited || !hasCode(error, 403)) throw error;
        if (!this.caches.isDeleted(part)) unlisted.push(part);
      }
    }
    return { matches: lists.flat(), unlisted };
  }
}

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
