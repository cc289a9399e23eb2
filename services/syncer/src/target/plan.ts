import { ANNOTATIONS, bookkeepingOf, type Secret, type SecretSync, targetOf } from '@freshet/api';
import { fieldsOwnedBy, ownerReferenceTo } from './ownership.ts';
import type { Content } from './render.ts';

export type Manifest = Pick<Secret, 'type'> & {
  apiVersion: 'v1';
  kind: 'Secret';
  metadata: Required<
    Pick<Secret['metadata'], 'namespace' | 'name' | 'labels' | 'annotations' | 'ownerReferences'>
  >;
  data: Record<string, string>;
};

export interface WritePlan {
  /** A Secret's type, and an immutable Secret's data, can change only by replacing it. */
  action: 'keep' | 'apply' | 'replace';
  manifest: Manifest;
  revision: string;
  /** Set if the data changes, or had changed in a sync that did not live to report it. */
  changedKeys: string[] | undefined;
}

/** How to get from the Secret that exists to the content that it should have. */
export function planWrite(
  sync: SecretSync,
  existing: Secret | undefined,
  content: Content,
  newRevision: string,
): WritePlan {
  const data = Object.fromEntries([...content.data].map(([key, bytes]) => [key, bytes.toString('base64')]));
  const owned = existing && fieldsOwnedBy(sync, existing);
  const keys = new Set([...content.data.keys(), ...(owned?.data ?? [])]);
  const differing = [...keys].filter((key) => valueAt(existing?.data, key) !== valueAt(data, key)).toSorted();
  const isRetyped = existing !== undefined && existing.type !== content.type;
  const changes = !existing || isRetyped || differing.length > 0;

  const reported = bookkeepingOf(sync.status).written?.revision;
  const stamped = owned?.annotations.includes(ANNOTATIONS.revision)
    ? existing?.metadata.annotations?.[ANNOTATIONS.revision]
    : undefined;
  const revision = changes ? newRevision : (stamped ?? reported ?? newRevision);
  const isUnreported = stamped !== undefined && stamped !== reported;

  const manifest: Manifest = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      ...targetOf(sync),
      labels: content.labels,
      annotations: { ...content.annotations, [ANNOTATIONS.revision]: revision },
      ownerReferences: [ownerReferenceTo(sync)],
    },
    type: content.type,
    data,
  };
  const mustReplace = isRetyped || (existing?.immutable === true && changes);
  return {
    action: mustReplace ? 'replace' : existing && isApplied(sync, existing, manifest) ? 'keep' : 'apply',
    manifest,
    revision,
    // Which keys an unreported write changed is no longer known.
    changedKeys: isUnreported ? [...keys].toSorted() : changes ? differing : undefined,
  };
}

/** Whether the Secret holds the manifest, and we own no more and no less of it than that. */
export function isApplied(sync: SecretSync, secret: Secret, { data, metadata }: Manifest): boolean {
  const owned = fieldsOwnedBy(sync, secret);
  return (
    owned !== undefined &&
    holdsExactly(secret.data, owned.data, data) &&
    holdsExactly(secret.metadata.labels, owned.labels, metadata.labels) &&
    holdsExactly(secret.metadata.annotations, owned.annotations, metadata.annotations) &&
    owned.ownerReferences.join() === metadata.ownerReferences.map(({ uid }) => JSON.stringify({ uid })).join()
  );
}

type Texts = Record<string, string>;

function holdsExactly(actual: Texts | undefined, ownedKeys: readonly string[], wanted: Texts): boolean {
  return (
    ownedKeys.length === Object.keys(wanted).length &&
    ownedKeys.every((key) => Object.hasOwn(wanted, key) && valueAt(actual, key) === wanted[key])
  );
}

// "constructor" is a fine name for a key.
function valueAt(texts: Texts | undefined, key: string): string | undefined {
  return texts && Object.hasOwn(texts, key) ? (texts[key] ?? '') : undefined;
}
