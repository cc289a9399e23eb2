import { expect, test } from 'vitest';
import { v1alpha1 } from './v1alpha1.ts';
import { v1alpha2 } from './v1alpha2.ts';
import { valuesFor } from './v1alpha2-keys.ts';

const related = {
  metadata: { name: 'bucket' },
  driverName: 'Driver',
  authenticationType: 'Key',
  status: { bucketID: 'id' },
};
const grantOf = (dialect, { metadata, status } = {}) =>
  dialect.grantOf(
    {
      metadata: { uid: 'u', ...metadata },
      spec: { bucketClaims: [{ bucketClaimName: 'c' }] },
      status: {
        accessGranted: true,
        accountID: 'a',
        driverName: 'driver',
        accessedBuckets: [{ bucketClaimName: 'c' }],
        ...status,
      },
    },
    'driver',
    () => related,
  );
const secretOf = (text) => ({ data: { BucketInfo: Buffer.from(text).toString('base64') } });

test.for([
  [{}, true, true],
  [{ metadata: { deletionTimestamp: 'now' } }, false, false],
  [{ status: { accountID: '' } }, false, false],
  [{ status: { accessGranted: false } }, false, true],
  [{ status: { driverName: 'other' } }, true, false],
  [{ status: { accessedBuckets: [] } }, true, false],
  [{ metadata: { annotations: { 'objectstorage.k8s.io/controller-management-override': '' } } }, true, false],
])('an access with %j is ours in v1alpha1: %s, in v1alpha2: %s', ([access, ...expected]) => {
  expect([v1alpha1, v1alpha2].map((dialect) => grantOf(dialect, access) !== undefined)).toEqual(expected);
});

test.for([
  ['{"metadata":{"name":"bc-u"},"spec":{"bucketName":"bucket"}}', true],
  ['{"metadata":{"name":"bc-other"},"spec":{"bucketName":"bucket"}}', false],
  ['{"metadata":{"name":"bc-u"},"spec":{"bucketName":"other"}}', false],
  ['null', false],
  ['{', false],
])("v1alpha1 takes %s for COSI's own: %s", ([text, expected]) => {
  expect(grantOf(v1alpha1).targets[0].recognises(secretOf(text))).toBe(expected);
});

test.for([
  undefined,
  { s3: {} },
  { s3: { secrets: { accessKeyID: 'id' } } },
  { azure: { secrets: { accessToken: 'of another protocol' } } },
  { gcs: {} },
])('v1alpha1 refuses the credentials %j', (credentials) => {
  const secret = secretOf('{"spec":{"secretS3":{}}}');
  expect(() => grantOf(v1alpha1).targets[0].valuesFrom({ credentials }, secret)).toThrow(/lacks/);
});

const s3 = { bucketId: 'b', endpoint: 'e', region: 'r', addressingStyle: { value: 2 } };
const buckets = [{ bucketId: 'id', bucketInfo: { s3, azure: { storageAccount: 's' } } }];

test.for([
  ['S3', true, { s3: { accessKeyId: 'i', accessSecretKey: 'k' } }, ['b', 'e', 'r', 'virtual', 'i', 'k']],
  ['S3', false, { s3: {} }, ['b', 'e', 'r', 'virtual', '', '']],
  ['Azure', true, { azure: { accessToken: 't' } }, ['s', 't', '']],
])('v1alpha2 stores %s (by key: %s)', ([protocol, byKey, credentials, values]) => {
  expect(Object.values(valuesFor({ buckets, credentials }, protocol, 'id', byKey))).toEqual(values);
});

test.for([
  ['S3', undefined],
  ['S3', { s3: { accessKeyId: 'i' } }],
  ['GCS', { gcs: { accessId: 'i', accessSecret: 'k' } }],
])('v1alpha2 refuses %s with %j', ([protocol, credentials]) => {
  expect(() => valuesFor({ buckets, credentials }, protocol, 'id', true)).toThrow(/lacks/);
});
