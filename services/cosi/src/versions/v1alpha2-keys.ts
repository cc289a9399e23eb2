import { lacks, type SecretValues } from './grant.ts';

export type Protocol = 'S3' | 'Azure' | 'GCS';

type Fields = Record<string, string | { value?: number } | undefined>;
type ByProtocol = Record<string, Fields | undefined>;

export interface Reply {
  buckets?: { bucketId?: string; bucketInfo?: ByProtocol }[];
  credentials?: ByProtocol;
}

/** A key of the Secret, the field that fills it, and when that may not be empty. */
type Key = [key: string, field: string, needed: 'always' | 'with a key' | 'without a key' | 'never'];

const KEYS: Record<Protocol, Key[]> = {
  S3: [
    ['COSI_S3_BUCKET_ID', 'bucketId', 'always'],
    ['COSI_S3_ENDPOINT', 'endpoint', 'always'],
    ['COSI_S3_REGION', 'region', 'always'],
    ['COSI_S3_ADDRESSING_STYLE', 'addressingStyle', 'always'],
    ['COSI_S3_ACCESS_KEY_ID', 'accessKeyId', 'with a key'],
    ['COSI_S3_ACCESS_SECRET_KEY', 'accessSecretKey', 'with a key'],
  ],
  Azure: [
    ['COSI_AZURE_STORAGE_ACCOUNT', 'storageAccount', 'always'],
    ['COSI_AZURE_ACCESS_TOKEN', 'accessToken', 'with a key'],
    ['COSI_AZURE_EXPIRY_TIMESTAMP', 'expiryTimestamp', 'never'],
  ],
  GCS: [
    ['COSI_GCS_PROJECT_ID', 'projectId', 'always'],
    ['COSI_GCS_BUCKET_NAME', 'bucketName', 'always'],
    ['COSI_GCS_ACCESS_ID', 'accessId', 'with a key'],
    ['COSI_GCS_ACCESS_SECRET', 'accessSecret', 'with a key'],
    ['COSI_GCS_PRIVATE_KEY_NAME', 'privateKeyName', 'without a key'],
    ['COSI_GCS_SERVICE_ACCOUNT', 'serviceAccount', 'without a key'],
  ],
};

const ADDRESSING_STYLES = ['', 'path', 'virtual'];

/** What the sidecar would write into the Secret of one bucket. */
export function valuesFor(reply: Reply, protocol: Protocol, bucketId: string, byKey: boolean): SecretValues {
  const block = protocol.toLowerCase();
  const credentials = reply.credentials?.[block];
  if (!credentials) throw lacks(`${protocol} credentials`);
  const info = reply.buckets?.find((bucket) => bucket.bucketId === bucketId)?.bucketInfo?.[block];
  if (!info) throw lacks(`${protocol} information for one of the buckets`);

  const entries = KEYS[protocol].map(([key, field, needed]) => {
    const given = info[field] ?? credentials[field];
    const value = (typeof given === 'object' ? ADDRESSING_STYLES[given.value ?? 0] : given) ?? '';
    const isNeeded = needed === 'always' || needed === (byKey ? 'with a key' : 'without a key');
    if (isNeeded && !value) throw lacks(`a value for ${key}`);
    return [key, value] as const;
  });
  return Object.fromEntries(entries);
}
