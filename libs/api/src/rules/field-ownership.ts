import { hash } from 'node:crypto';
import { type FieldSet, GROUP, type ObjectMeta } from '../resources/objects.ts';

const MANAGER_PREFIX = `${GROUP}/`;
const MAX_MANAGER_LENGTH = 128;

function digestOf(syncName: string): string {
  return hash('sha256', syncName).slice(0, 16);
}

/** Each SecretSync applies under a field manager of its own, which tells its keys from other writers'. */
export function fieldManagerOf(syncName: string): string {
  const manager = MANAGER_PREFIX + syncName;
  if (manager.length <= MAX_MANAGER_LENGTH) return manager;
  const suffix = `~${digestOf(syncName)}`;
  return manager.slice(0, MAX_MANAGER_LENGTH - suffix.length) + suffix;
}

/** One SecretSync's own variant of an annotation, for an object that several may write to. */
export function annotationOf(syncName: string, annotation: string): string {
  return `${annotation}-${digestOf(syncName)}`;
}

export function freshetManagersOf({ managedFields = [] }: ObjectMeta): string[] {
  return managedFields.map(({ manager }) => manager).filter((manager) => manager.startsWith(MANAGER_PREFIX));
}

export interface OwnedFields {
  data: string[];
  labels: string[];
  annotations: string[];
  ownerReferences: string[];
  /**
   * The mark of an owner: a merge does not apply the type, and no edit can take it away. A ConfigMap has no type, so
   * its owner applies an empty generateName.
   */
  type: boolean;
}

/** What a field manager has applied and nobody has overwritten or removed since. */
export function ownedFields({ managedFields }: ObjectMeta, manager: string): OwnedFields | undefined {
  const fields = managedFields?.find((entry) => entry.manager === manager)?.fieldsV1;
  if (!fields) return undefined;
  const metadata = fields['f:metadata'];
  return {
    data: dataKeysIn(fields),
    labels: namesIn(metadata?.['f:labels']),
    annotations: namesIn(metadata?.['f:annotations']),
    ownerReferences: namesIn(metadata?.['f:ownerReferences']),
    type: 'f:type' in fields || metadata?.['f:generateName'] !== undefined,
  };
}

export function hasMergers(metadata: ObjectMeta): boolean {
  return freshetManagersOf(metadata).some((manager) => !ownedFields(metadata, manager)?.type);
}

export function dataKeysIn(fields: FieldSet = {}): string[] {
  return [...namesIn(fields['f:data']), ...namesIn(fields['f:binaryData'])];
}

export function namesIn(fields: FieldSet = {}): string[] {
  return Object.keys(fields)
    .filter((field) => field !== '.')
    .map((field) => field.slice('f:'.length));
}
