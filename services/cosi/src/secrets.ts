import { randomUUID } from 'node:crypto';
import { ANNOTATIONS, formatTime, GROUP, quote, type Secret, SyncFailure } from '@freshet/api';
import { hasCode, isTransient, type KubeClient, KubeError, SECRETS } from '@freshet/kube';
import * as z from 'zod';
import { annotationAs } from './state.ts';
import { type Grant, type SecretValues, type Target, valuesOf } from './versions/grant.ts';

/** Written with the data, so that a change is still reported if the process dies right after it. */
const WRITE_ANNOTATION = `${GROUP}/cosi-write`;
const lastWrite = z.object({ revision: z.string(), keys: z.array(z.string()) });

export type Write = z.infer<typeof lastWrite>;

export async function readSecret(
  kube: KubeClient,
  namespace: string | undefined,
  target: Target,
): Promise<Secret> {
  const { name } = target;
  const secret = await kube.get(SECRETS, { namespace, name }).catch((error: unknown) => refuse(error, name));
  if (!secret) {
    throw conflict(
      name,
      'does not exist; restore it, or create the BucketAccess anew so that COSI makes one',
    );
  }
  if (!target.recognises(secret)) {
    throw conflict(
      name,
      'is not the one that COSI made for this access; create a BucketAccess with an unused Secret name',
    );
  }
  if (secret.immutable) throw conflict(name, 'is immutable; create the BucketAccess anew');
  await kube.checkPatchable(SECRETS, secret.metadata).catch((error: unknown) => refuse(error, name));
  return secret;
}

/** Fails unless the Secret is still as it was read. Returns the last write of data, this one or an earlier. */
export async function writeSecret(
  kube: KubeClient,
  secret: Secret,
  values: SecretValues,
  expiryIn: Grant['expiryIn'],
): Promise<Write | undefined> {
  const { name, uid, resourceVersion, annotations = {} } = secret.metadata;
  const stored = valuesOf(secret);
  const changed = Object.entries(values).filter(([key, value]) => stored[key] !== value);
  const write =
    changed.length > 0
      ? { revision: randomUUID(), keys: changed.map(([key]) => key) }
      : annotationAs(lastWrite, annotations[WRITE_ANNOTATION]);
  const expiry = expiryIn?.({ ...stored, ...values });
  const expiresAt = expiry === undefined ? undefined : formatTime(expiry);
  // Where the credentials state no expiry and did not before, the annotation is someone else's.
  const expiryChanged = expiresAt
    ? expiresAt !== annotations[ANNOTATIONS.expiresAt]
    : expiryIn?.(stored) !== undefined;
  if (changed.length === 0 && !expiryChanged) return write;

  const patch = {
    metadata: {
      uid,
      resourceVersion,
      annotations: {
        [WRITE_ANNOTATION]: JSON.stringify(write),
        ...(expiryChanged && { [ANNOTATIONS.expiresAt]: expiresAt ?? null }),
      },
    },
    data: Object.fromEntries(changed.map(([key, value]) => [key, Buffer.from(value).toString('base64')])),
  };
  await kube.patch(SECRETS, secret.metadata, patch).catch((error: unknown) => refuse(error, name));
  return write;
}

function conflict(name: string, problem: string): SyncFailure {
  return new SyncFailure('TargetConflict', `Secret ${quote(name)} ${problem}`);
}

function refuse(error: unknown, name: string): never {
  if (hasCode(error, 404, 409)) throw conflict(name, 'changed during the grant, which will be repeated');
  if (isTransient(error)) {
    throw new SyncFailure(
      'BackendUnavailable',
      `The API server failed for Secret ${quote(name)}; Freshet keeps trying. Check its admission webhooks and its logs`,
    );
  }
  if (!(error instanceof KubeError)) throw error;
  throw new SyncFailure(
    'Forbidden',
    `The API server answered ${error.code} for Secret ${quote(name)}; let the driver's service account get and patch it`,
  );
}
