import { isDeepStrictEqual } from 'node:util';
import { formatTime, keyOf, type KubeObject, parseTime } from '@freshet/api';
import { type Dialect, type Grant, lacks, type Lookup, type SecretValues, valuesOf } from './grant.ts';

interface Access extends KubeObject {
  spec?: {
    bucketClaimName: string;
    bucketAccessClassName: string;
    credentialsSecretName: string;
    protocol?: string;
  };
  status?: { accessGranted?: boolean; accountID?: string };
}

interface AccessClass extends KubeObject {
  driverName?: string;
  authenticationType?: string;
  parameters?: Record<string, string>;
}

interface ClaimOrBucket extends KubeObject {
  status?: { bucketName?: string; bucketID?: string };
}

interface BucketInfo {
  metadata?: { name?: string };
  spec?: {
    bucketName?: string;
    secretS3?: object | null;
    secretAzure?: { expiryTimeStamp?: unknown } | null;
  };
}

interface Reply {
  credentials?: Record<string, { secrets?: SecretValues } | undefined>;
}

const AUTHENTICATION: Record<string, number> = { Key: 1, IAM: 2 };

export const v1alpha1: Dialect = { related: ['bucketaccessclasses', 'bucketclaims', 'buckets'], grantOf };

function grantOf({ metadata, spec, status }: Access, driverName: string, lookup: Lookup): Grant | undefined {
  if (!spec || metadata.deletionTimestamp || !status?.accessGranted || !status.accountID) return undefined;
  const accessClass: AccessClass | undefined = lookup('bucketaccessclasses', spec.bucketAccessClassName);
  if (accessClass?.driverName?.toLowerCase() !== driverName.toLowerCase()) return undefined;
  const claimKey = keyOf({ namespace: metadata.namespace, name: spec.bucketClaimName });
  const claim: ClaimOrBucket | undefined = lookup('bucketclaims', claimKey);
  const bucket: ClaimOrBucket | undefined = lookup('buckets', claim?.status?.bucketName ?? '');
  const bucketId = bucket?.status?.bucketID;
  if (!bucket || !bucketId) return undefined;

  const { authenticationType = '', parameters } = accessClass;
  return {
    accountId: status.accountID,
    bucketIds: [bucketId],
    request: {
      bucketId,
      name: `ba-${metadata.uid}`,
      authenticationType: AUTHENTICATION[authenticationType],
      parameters,
    },
    targets: [
      {
        name: spec.credentialsSecretName,
        // This version sets no owner. Its spec can be edited, and a grant for another bucket would be no repeat.
        recognises(secret) {
          const info = infoIn(valuesOf(secret));
          return (
            info.metadata?.name === `bc-${metadata.uid}` && info.spec?.bucketName === bucket.metadata.name
          );
        },
        valuesFrom: (reply, secret) => updated(valuesOf(secret), reply, authenticationType !== 'IAM'),
      },
    ],
    expiryIn: ['S3', 'GCP'].includes(spec.protocol ?? '') ? undefined : expiryIn,
  };
}

function infoIn(values: SecretValues): BucketInfo {
  try {
    return (JSON.parse(values['BucketInfo'] ?? '') as BucketInfo | null) ?? {};
  } catch {
    return {};
  }
}

function expiryIn(values: SecretValues): number | undefined {
  const text = infoIn(values).spec?.secretAzure?.expiryTimeStamp;
  const time = parseTime(typeof text === 'string' ? text : '');
  return time.ok && time.value > 0 ? time.value : undefined;
}

// Go spells the same JSON differently, so the texts cannot be compared.
function updated(values: SecretValues, reply: Reply, needsKeys: boolean): SecretValues {
  const info = infoIn(values);
  const blocks = blocksIn(reply, needsKeys);
  if (info.spec?.secretS3 && !blocks.secretS3) throw lacks('S3 credentials');
  if (info.spec?.secretAzure && !blocks.secretAzure) throw lacks('Azure credentials');
  const given = new Map(Object.entries(blocks.secretS3 ?? {}));
  const [blanked] =
    Object.entries(info.spec?.secretS3 ?? {}).find(([field, value]) => value && given.get(field) === '') ??
    [];
  if (blanked) throw lacks(blanked);
  const next = { ...info, spec: { ...info.spec, ...blocks } };
  return isDeepStrictEqual(next, info) ? {} : { BucketInfo: JSON.stringify(next) };
}

function blocksIn({ credentials = {} }: Reply, needsKeys: boolean): NonNullable<BucketInfo['spec']> {
  const { s3, azure } = credentials;
  if (Object.keys(credentials).length !== 1 || !(s3 ?? azure)) {
    throw lacks('exactly one set of credentials, s3 or azure');
  }
  if (s3) {
    const { endpoint = '', region = '', accessKeyID = '', accessSecretKey = '' } = s3.secrets ?? {};
    if (needsKeys && !(accessKeyID && accessSecretKey)) throw lacks('accessKeyID or accessSecretKey');
    return { secretS3: { endpoint, region, accessKeyID, accessSecretKey }, secretAzure: null };
  }
  const { accessToken = '', expiryTs = '' } = azure?.secrets ?? {};
  if (needsKeys && !accessToken) throw lacks('accessToken');
  const time = parseTime(expiryTs);
  // Go's zero time means none, and Kubernetes writes whole seconds.
  const expiryTimeStamp = time.ok && time.value > 0 ? formatTime(time.value).replace(/\.\d+Z$/, 'Z') : null;
  const secretAzure = { accessToken, expiryTimeStamp };
  return { secretS3: null, secretAzure };
}
