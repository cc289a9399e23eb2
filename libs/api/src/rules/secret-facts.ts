import { createHash } from 'node:crypto';
import { ANNOTATIONS, type FieldSet, GROUP, type ObjectMeta } from '../resources/objects.ts';

const MANAGER_PREFIX = `${GROUP}/`;
const MAX_MANAGER_LENGTH = 128;

/** Each SecretSync applies under a field manager of its own, which tells its keys from other writers'. */
export function fieldManagerOf(syncName: string): string {
  const manager = MANAGER_PREFIX + syncName;
  if (manager.length <= MAX_MANAGER_LENGTH) return manager;
  const suffix = `~${createHash('sha256').update(syncName).digest('hex').slice(0, 16)}`;
  return manager.slice(0, MAX_MANAGER_LENGTH - suffix.length) + suffix;
}

export interface OwnedFields {
  data: string[];
  labels: string[];
  annotations: string[];
  ownerReferences: string[];
}

/** What a field manager has applied and nobody has overwritten or removed since. */
export function ownedFields({ managedFields }: ObjectMeta, manager: string): OwnedFields | undefined {
  const fields = managedFields?.find((entry) => entry.manager === manager)?.fieldsV1;
  if (!fields) return undefined;
  const metadata = fields['f:metadata'];
  return {
    data: namesIn(fields['f:data']),
    labels: namesIn(metadata?.['f:labels']),
    annotations: namesIn(metadata?.['f:annotations']),
    ownerReferences: namesIn(metadata?.['f:ownerReferences']),
  };
}

function namesIn(fields: FieldSet = {}): string[] {
  return Object.keys(fields)
    .filter((field) => field !== '.')
    .map((field) => field.slice('f:'.length));
}

/**
 * All that decisions need to know of a Secret. The rest of its metadata is dropped on arrival: kubectl's
 * last-applied annotation holds the values.
 */
export interface SecretFacts {
  uid: string;
  resourceVersion: string;
  allowNamespaces?: string;
  revision?: string;
  controllerUid?: string;
  /** For each of Freshet's field managers, a token that changes when one of its fields is lost. */
  holdings?: Record<string, string>;
}

export function secretFacts(metadata: ObjectMeta): SecretFacts {
  const managers = (metadata.managedFields ?? []).filter(({ manager }) => manager.startsWith(MANAGER_PREFIX));
  const holdings = managers.map(({ manager }) => [manager, holdingOf(metadata, manager)] as const);
  return {
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    allowNamespaces: metadata.annotations?.[ANNOTATIONS.allowNamespaces],
    revision: metadata.annotations?.[ANNOTATIONS.revision],
    controllerUid: metadata.ownerReferences?.find(({ controller }) => controller)?.uid,
    holdings: holdings.length > 0 ? Object.fromEntries(holdings) : undefined,
  };
}

// Whoever edits or removes a field takes it from its manager, so a count shows drift. The exception is a
// server-side apply of stringData, which changes data unrecorded: after one, any write may be drift.
function holdingOf(metadata: ObjectMeta, manager: string): string {
  const owned = ownedFields(metadata, manager);
  if (!owned) return '0';
  const count =
    owned.data.length + owned.labels.length + owned.annotations.length + owned.ownerReferences.length;
  const contested = metadata.managedFields?.some(({ fieldsV1 }) =>
    namesIn(fieldsV1?.['f:stringData']).some((key) => owned.data.includes(key)),
  );
  return contested ? `${count}@${metadata.resourceVersion}` : `${count}`;
}
