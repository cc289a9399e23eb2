import { cosiFor, installCosi } from '@freshet/harness/cosi';
import { wireMap } from '@freshet/harness/cosi-driver';
import { CORE } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { describe, expect, onTestFinished, test } from 'vitest';
import { releasedBuild } from './builds.ts';
import { install } from './install.ts';
import { RELEASES } from './releases.ts';

const S3 = { endpoint: 'https://store', region: 'eu', accessKeyID: 'AK', accessSecretKey: 'first' };

/** What COSI's own controllers make for a granted access. */
async function grant(t, cosi, name) {
  const { metadata } = await cosi.create('BucketAccess', name, {
    spec: {
      bucketClaimName: 'photos',
      bucketAccessClassName: 'keys',
      credentialsSecretName: name,
      protocol: 'S3',
    },
    status: { accessGranted: true, accountID: 'account' },
  });
  const info = { metadata: { name: `bc-${metadata.uid}` }, spec: { bucketName: 'bucket', secretS3: S3 } };
  await t.secret(name, { BucketInfo: JSON.stringify(info) });
}

describe.for(RELEASES)('after $version', ({ commit }) => {
  test('cosi serves the requests that came while it was replaced, and none a second time', async () => {
    const old = releasedBuild(commit);
    const { world, t } = await install(old);
    await installCosi(world);
    const cosi = await cosiFor(t, 'v1alpha1', onTestFinished);
    const { grants } = cosi.driver;
    cosi.driver.answer = () => ({
      1: 'account',
      2: wireMap({ s3: { 1: wireMap({ ...S3, accessSecretKey: `key-${grants.length}` }) } }),
    });
    await cosi.create('BucketAccessClass', 'keys', {
      driverName: cosi.driverName,
      authenticationType: 'Key',
    });
    await cosi.create('Bucket', 'bucket', { status: { bucketID: 'bucket-1' } });
    await cosi.create('BucketClaim', 'photos', { status: { bucketName: 'bucket' } });
    for (const name of ['requested', 'annotated', 'owed', 'last']) await grant(t, cosi, name);
    await world.startServices(CORE, {}, old);
    const { program } = await cosi.start(old);

    await cosi.requeue({ name: 'requested' });
    await cosi.annotate('annotated', { 'freshet.dev/requeue': 'once' });
    const served = ['requested', 'annotated'];
    for (const name of served) await cosi.event('changed', name);
    expect(await program.stop('SIGTERM')).toBe(0);
    const stored = () =>
      Promise.all(served.map(async (name) => [await cosi.state(name), await t.data(name)]));
    const before = await stored();
    await t.requeue('owed');

    await cosi.start();
    await cosi.event('changed', 'owed');
    // Whatever the start set off is ahead of this request.
    await cosi.requeue({ name: 'last' });
    await until('the last key is written', async () => (await t.data('last')).BucketInfo.includes('key-'));
    expect(grants).toHaveLength(4);
    expect(await stored()).toEqual(before);
  });
});
