import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  bookkeepingOf,
  fieldManagerOf,
  type Secret,
  secretFacts,
  type SecretSync,
  SyncFailure,
  targetOf,
  targetVersion,
} from '@freshet/api';
import { hasCode, type KubeClient, pathOf, SECRETS } from '@freshet/kube';
import { fieldsOwnedBy, isOurs, ownedData } from './ownership.ts';
import { isApplied, type Manifest, planWrite, type WritePlan } from './plan.ts';
import { explainRefusal } from './refusal.ts';
import type { Content } from './render.ts';

const MAX_TRIES = 20;

export interface Written {
  name: string;
  revision: string;
  /** The target's version as an input, so that our own write is not taken for drift. */
  version: string;
  /** Undefined if the data did not change. */
  changedKeys: string[] | undefined;
}

/**
 * Writes against the version of the Secret that was read before the sources were. If someone has touched our
 * part of it since, they may have read later than we did, and we are overtaken.
 */
export async function writeTarget(
  kube: KubeClient,
  sync: SecretSync,
  before: Secret | undefined,
  content: Content,
): Promise<Written | 'overtaken'> {
  const { name } = targetOf(sync);
  const plan = planWrite(sync, before, content, randomBytes(9).toString('base64url'));
  const written = ({ metadata }: Secret): Written => {
    const version = targetVersion(sync, secretFacts(metadata));
    return { name, version, revision: plan.revision, changedKeys: plan.changedKeys };
  };

  let current = before;
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    try {
      return written(await carryOut(kube, sync, plan, current));
    } catch (error) {
      if (!hasCode(error, 409, 422)) throw explainRefusal(name, error);
      const latest = await kube.get(SECRETS, targetOf(sync));
      if (error.code === 422 && latest?.metadata.resourceVersion === current?.metadata.resourceVersion) {
        throw explainRefusal(name, error);
      }
      // Our write got through, and only its reply was lost.
      if (latest?.type === content.type && isApplied(sync, latest, plan.manifest)) return written(latest);
      if (!isDeepStrictEqual(ourPart(sync, latest), ourPart(sync, before))) break;
      current = latest;
    }
  }
  return 'overtaken';
}

function ourPart(sync: SecretSync, secret: Secret | undefined): unknown {
  if (!secret) return undefined;
  const { uid, annotations, deletionTimestamp } = secret.metadata;
  const ourAnnotations = fieldsOwnedBy(sync, secret)?.annotations.map((key) => annotations?.[key]);
  return [uid, deletionTimestamp, isOurs(sync, secret), ourAnnotations, ownedData(sync, secret)];
}

async function carryOut(
  kube: KubeClient,
  sync: SecretSync,
  plan: WritePlan,
  current: Secret | undefined,
): Promise<Secret> {
  if (!current || plan.action === 'apply') return apply(kube, sync, plan.manifest, current);
  if (plan.action === 'keep') return current;
  if (current.metadata.deletionTimestamp) {
    const problem = `Secret ${current.metadata.name} must be replaced, and a finalizer holds it`;
    throw new SyncFailure('TargetConflict', `${problem}; remove the finalizer`);
  }
  await checkAcceptable(kube, plan.manifest);
  await kube.delete(SECRETS, current);
  return apply(kube, sync, plan.manifest, undefined);
}

// Without the UID, a stale apply would recreate a deleted Secret. Where there was none, version 1 conflicts
// with any that has appeared.
function apply(
  kube: KubeClient,
  sync: SecretSync,
  manifest: Manifest,
  current: Secret | undefined,
): Promise<Secret> {
  const { uid, resourceVersion = '1' } = current?.metadata ?? {};
  const conditional = { ...manifest, metadata: { ...manifest.metadata, uid, resourceVersion } };
  return kube.apply(SECRETS, conditional, fieldManagerOf(sync.metadata.name));
}

/** The old Secret goes only once the new one is known to pass validation and admission. */
async function checkAcceptable(kube: KubeClient, manifest: Manifest): Promise<void> {
  const path = pathOf(SECRETS, { namespace: manifest.metadata.namespace });
  await kube.call('POST', path, { query: { dryRun: 'All' }, body: manifest }).catch((error: unknown) => {
    // That the name is taken is the last thing to be checked.
    if (!hasCode(error, 409)) throw error;
  });
}

/** After a change of target.name, the Secret of the old name would otherwise stay behind and go stale. */
export async function removeFormerTarget(kube: KubeClient, sync: SecretSync): Promise<void> {
  const { namespace, name } = targetOf(sync);
  const formerName = bookkeepingOf(sync.status).written?.name;
  if (formerName === undefined || formerName === name) return;
  const former = await kube.get(SECRETS, { namespace, name: formerName });
  if (!former || !isOurs(sync, former)) return;
  await kube.delete(SECRETS, former).catch((error: unknown) => {
    throw explainRefusal(formerName, error);
  });
}
