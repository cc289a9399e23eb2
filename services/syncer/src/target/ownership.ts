import {
  API_VERSION,
  fieldManagerOf,
  type OwnedFields,
  ownedFields,
  type OwnerReference,
  quote,
  type Secret,
  type SecretSync,
  SyncFailure,
} from '@freshet/api';
import type { Data } from '../sources/extract.ts';

/** Without blockOwnerDeletion, and Freshet sets no finalizer: nothing of ours holds up a deletion. */
export function ownerReferenceTo({ metadata: { name, uid } }: SecretSync): OwnerReference {
  return { apiVersion: API_VERSION, kind: 'SecretSync', name, uid, controller: true };
}

export function fieldsOwnedBy(sync: SecretSync, secret: Secret): OwnedFields | undefined {
  return ownedFields(secret.metadata, fieldManagerOf(sync.metadata.name));
}

export function ownedData(sync: SecretSync, secret: Secret): Data {
  const keys = fieldsOwnedBy(sync, secret)?.data ?? [];
  return new Map(keys.map((key) => [key, Buffer.from(secret.data?.[key] ?? '', 'base64')]));
}

/** By name and not by UID, so that a SecretSync that was recreated or restored finds its Secret again. */
export function isOurs(sync: SecretSync, secret: Secret): boolean {
  const controller = controllerOf(secret);
  if (!controller) return fieldsOwnedBy(sync, secret) !== undefined;
  return (
    controller.apiVersion === API_VERSION &&
    controller.kind === 'SecretSync' &&
    controller.name === sync.metadata.name
  );
}

export function checkOwnership(sync: SecretSync, secret: Secret | undefined): void {
  if (!secret || isOurs(sync, secret)) return;
  const controller = controllerOf(secret);
  const whose = controller
    ? `belongs to ${quote(`${controller.kind}/${controller.name}`)}`
    : 'was made by someone else';
  throw new SyncFailure(
    'TargetConflict',
    `Secret ${secret.metadata.name} ${whose}; delete it, or set another target.name`,
  );
}

function controllerOf({ metadata }: Secret): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}
