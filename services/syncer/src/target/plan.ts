import {
  ANNOTATIONS,
  bookkeepingOf,
  isMerging,
  isRevision,
  quote,
  type Secret,
  type SecretSync,
} from '@freshet/api';
import { claimsOfMerge } from './claims.ts';
import { encodedData, isApplied, type Manifest, manifestOf, valueAt } from './manifest.ts';
import { conflict, fieldsOwnedBy, hasFormerController, isOurs, stampName } from './ownership.ts';
import type { Content } from './render.ts';

export interface WritePlan {
  /** A Secret's type, and an immutable Secret's data, can change only by replacing it. */
  action: 'keep' | 'apply' | 'take over' | 'replace';
  manifest: Manifest;
  revision: string;
  /** Set if the data changes, or had changed in a sync that did not live to report it. */
  changedKeys: string[] | undefined;
  /** The Secret exists, and holds other data. */
  replacesData: boolean;
  /** Keys that were ours and are to go. */
  droppedKeys: string[];
  mergedKeys: string[] | undefined;
}

/** How to get from the Secret that exists to the content that it should have. */
export function planWrite(
  sync: SecretSync,
  existing: Secret | undefined,
  content: Content,
  newRevision: string,
): WritePlan {
  const data = encodedData(content);
  const ownedKeys = (existing && fieldsOwnedBy(sync, existing)?.data) ?? [];
  const keys = [...new Set([...content.data.keys(), ...ownedKeys])].toSorted();
  const differing = keys.filter((key) => valueAt(existing?.data, key) !== valueAt(data, key));
  const isRetyped = existing !== undefined && existing.type !== (content.type ?? existing.type);
  const changes = !existing || isRetyped || differing.length > 0;

  const unreported = unreportedRevision(sync, existing);
  const revision = changes
    ? newRevision
    : (unreported ?? bookkeepingOf(sync.status).written?.revision ?? newRevision);
  const manifest = manifestOf(sync, existing, content, revision);
  return {
    action: existing ? actionOn(sync, existing, manifest, { isRetyped, changes }) : 'apply',
    manifest,
    revision,
    // Which keys an unreported write changed is no longer known.
    changedKeys: unreported ? keys : changes ? differing : undefined,
    replacesData: existing !== undefined && changes,
    droppedKeys: ownedKeys.filter((key) => !content.data.has(key)),
    mergedKeys: existing && isMerging(sync) ? claimsOfMerge(sync, existing, content) : undefined,
  };
}

/** The revision of a write of ours that the status does not know of, because its sync did not finish. */
export function unreportedRevision(sync: SecretSync, secret: Secret | undefined): string | undefined {
  const stamp = stampName(sync, ANNOTATIONS.revision);
  if (!secret || !fieldsOwnedBy(sync, secret)?.annotations.includes(stamp)) return undefined;
  const revision = secret.metadata.annotations?.[stamp];
  return isRevision(revision) && revision !== bookkeepingOf(sync.status).written?.revision
    ? revision
    : undefined;
}

function actionOn(
  sync: SecretSync,
  existing: Secret,
  manifest: Manifest,
  { isRetyped, changes }: { isRetyped: boolean; changes: boolean },
): WritePlan['action'] {
  const isOwner = !isMerging(sync) && isOurs(sync, existing);
  if (isRetyped || (existing.immutable && changes)) {
    if (isOwner) return 'replace';
    throw isRetyped
      ? conflict(
          sync,
          `is of type ${quote(existing.type)}, which cannot change in place; set target.type to that`,
        )
      : conflict(sync, 'is immutable, and is not ours to replace; recreate it without immutable');
  }
  if (!isMerging(sync) && (!isOwner || hasFormerController(sync, existing))) return 'take over';
  return isApplied(sync, existing, manifest) ? 'keep' : 'apply';
}
