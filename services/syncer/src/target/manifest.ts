import {
  annotationOf,
  ANNOTATIONS,
  type DataKind,
  formatTime,
  isMerging,
  type ObjectRef,
  type OwnerReference,
  type Secret,
  type SecretSync,
  targetOf,
} from '@freshet/api';
import { fieldsOwnedBy, isRestored, ownerReferencesOf, rivalsIn, stampName } from './ownership.ts';
import type { Content } from './render.ts';

export type Texts = Record<string, string>;

/** Our part of the Secret, as it is applied. */
export interface Manifest {
  apiVersion: 'v1';
  kind: DataKind;
  metadata: ObjectRef & { labels: Texts; annotations: Texts; ownerReferences: OwnerReference[] };
  type: string | undefined;
  data: Texts;
}

export function encodedData({ data }: Content): Texts {
  return Object.fromEntries([...data].map(([key, bytes]) => [key, bytes.toString('base64')]));
}

export function manifestOf(
  sync: SecretSync,
  existing: Secret | undefined,
  content: Content,
  revision: string,
): Manifest {
  const annotations = { ...content.annotations, [stampName(sync, ANNOTATIONS.revision)]: revision };
  if (content.expiresAt !== undefined)
    annotations[expiryAnnotation(sync, existing)] = formatTime(content.expiresAt);
  // After a change from Own to Merge the type stays ours, since to let go of it would be to change it.
  const keptType = existing && fieldsOwnedBy(sync, existing)?.type ? existing.type : undefined;
  const { kind, namespace, name } = targetOf(sync);
  return {
    apiVersion: 'v1',
    kind,
    metadata: {
      namespace,
      name,
      labels: content.labels,
      annotations,
      ownerReferences: ownerReferencesOf(sync),
    },
    type: isMerging(sync) ? keptType : content.type,
    data: encodedData(content),
  };
}

/** Our part of the Secret as it stands. Applying it would change nothing. */
export function ownedPartOf(sync: SecretSync, secret: Secret): Manifest | undefined {
  const owned = fieldsOwnedBy(sync, secret);
  if (!owned) return undefined;
  const { metadata, type, data } = secret;
  const pick = (texts: Texts | undefined, keys: string[]): Texts =>
    Object.fromEntries(keys.map((key) => [key, texts?.[key] ?? '']));
  return {
    apiVersion: 'v1',
    kind: targetOf(sync).kind,
    metadata: {
      namespace: sync.metadata.namespace,
      name: metadata.name,
      labels: pick(metadata.labels, owned.labels),
      annotations: pick(metadata.annotations, owned.annotations),
      ownerReferences: (metadata.ownerReferences ?? []).filter(({ uid }) => uid === sync.metadata.uid),
    },
    type: owned.type ? type : undefined,
    data: pick(data, owned.data),
  };
}

/** The usual one, unless another writer of the Secret has stated an expiry of its own in it. */
function expiryAnnotation(sync: SecretSync, existing: Secret | undefined): string {
  const usual = ANNOTATIONS.expiresAt;
  if (!existing?.metadata.annotations?.[usual] || fieldsOwnedBy(sync, existing)?.annotations.includes(usual))
    return usual;
  const own = annotationOf(sync.metadata.name, usual);
  if (isRestored(sync, existing)) return existing.metadata.annotations[own] ? own : usual;
  const isTaken =
    isMerging(sync) ||
    [...rivalsIn(sync, existing).values()].some(
      ({ annotations, type }) => !type && annotations.includes(usual),
    );
  return isTaken ? own : usual;
}

/** Whether the Secret holds the manifest, and we own no more and no less of it than that. */
export function isApplied(sync: SecretSync, secret: Secret, { type, data, metadata }: Manifest): boolean {
  const owned = fieldsOwnedBy(sync, secret);
  return (
    owned !== undefined &&
    (type === undefined || (owned.type && type === secret.type)) &&
    holdsExactly(secret.data, owned.data, data) &&
    holdsExactly(secret.metadata.labels, owned.labels, metadata.labels) &&
    holdsExactly(secret.metadata.annotations, owned.annotations, metadata.annotations) &&
    owned.ownerReferences.join() === metadata.ownerReferences.map(({ uid }) => JSON.stringify({ uid })).join()
  );
}

function holdsExactly(actual: Texts | undefined, ownedKeys: readonly string[], wanted: Texts): boolean {
  return (
    ownedKeys.length === Object.keys(wanted).length &&
    ownedKeys.every((key) => Object.hasOwn(wanted, key) && valueAt(actual, key) === wanted[key])
  );
}

// "constructor" is a fine name for a key.
export function valueAt(texts: Texts | undefined, key: string): string | undefined {
  return texts && Object.hasOwn(texts, key) ? (texts[key] ?? '') : undefined;
}
