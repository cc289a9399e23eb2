import { type KubeObject, parseTime, SyncFailure } from '@freshet/api';
import { COSI_GROUP, type Dialect, type Grant, type Lookup, type SecretValues } from './grant.ts';
import { type Protocol, type Reply, valuesFor } from './v1alpha2-keys.ts';

interface Access extends KubeObject {
  spec?: {
    bucketClaims: { bucketClaimName: string; accessMode: string; accessSecretName: string }[];
    protocol: Protocol;
    serviceAccountName?: string;
  };
  status?: {
    accountID?: string;
    driverName?: string;
    authenticationType?: string;
    parameters?: Record<string, string>;
    accessedBuckets?: { bucketName: string; bucketID: string; bucketClaimName: string }[];
  };
}

const PROTOCOLS = { S3: 1, Azure: 2, GCS: 3 };
const ACCESS_MODES: Record<string, number> = { ReadWrite: 1, ReadOnly: 2, WriteOnly: 3 };
const TAKEN_FROM_SIDECAR = `${COSI_GROUP}/controller-management-override`;
/** COSI spells it without the s. */
const CLAIM_BEING_DELETED = 'objectstorage.k8.io/bucketclaim-being-deleted';

export const v1alpha2: Dialect = { related: ['buckets'], grantOf };

function grantOf({ metadata, spec, status }: Access, driverName: string, lookup: Lookup): Grant | undefined {
  if (!spec || !status?.accountID || status.driverName !== driverName) return undefined;
  if (metadata.deletionTimestamp || metadata.annotations?.[TAKEN_FROM_SIDECAR] !== undefined)
    return undefined;
  const buckets = spec.bucketClaims.flatMap((claim) => {
    const bucket = status.accessedBuckets?.find((each) => each.bucketClaimName === claim.bucketClaimName);
    return bucket && isGrantable(lookup('buckets', bucket.bucketName)) ? { ...claim, ...bucket } : [];
  });
  if (buckets.length < spec.bucketClaims.length) return undefined;

  const byKey = status.authenticationType === 'Key';
  const bucketIds = buckets.map(({ bucketID }) => bucketID);
  return {
    accountId: status.accountID,
    bucketIds,
    request: {
      accountName: `ba-${metadata.uid}`,
      protocol: { value: PROTOCOLS[spec.protocol] },
      authenticationType: { value: byKey ? 1 : 2 },
      serviceAccountName: byKey ? undefined : spec.serviceAccountName,
      parameters: status.parameters,
      buckets: buckets.map(({ bucketID, accessMode }) => ({
        bucketId: bucketID,
        accessMode: { value: ACCESS_MODES[accessMode] },
      })),
    },
    targets: buckets.map(({ accessSecretName, bucketID }) => ({
      name: accessSecretName,
      recognises: ({ metadata: { ownerReferences = [] } }) =>
        ownerReferences.some(({ uid, controller }) => controller && uid === metadata.uid),
      valuesFrom(reply: Reply) {
        if (reply.buckets?.some(({ bucketId = '' }) => !bucketIds.includes(bucketId))) {
          throw new SyncFailure(
            'InvalidData',
            "The driver's reply names a bucket that was not asked for; it must repeat the IDs in the request",
          );
        }
        return valuesFor(reply, spec.protocol, bucketID, byKey);
      },
    })),
    expiryIn: spec.protocol === 'Azure' ? expiryIn : undefined,
  };
}

/** The sidecar grants nothing on a bucket that is on its way out. */
function isGrantable(bucket: KubeObject | undefined): boolean {
  if (!bucket) return false;
  return (
    !bucket.metadata.deletionTimestamp && bucket.metadata.annotations?.[CLAIM_BEING_DELETED] === undefined
  );
}

function expiryIn(values: SecretValues): number | undefined {
  const time = parseTime(values['COSI_AZURE_EXPIRY_TIMESTAMP'] ?? '');
  return time.ok && time.value > 0 ? time.value : undefined;
}
