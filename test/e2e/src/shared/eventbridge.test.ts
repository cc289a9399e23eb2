import { expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { startFront } from '@freshet/harness/front';
import { labelUpdated, startGateway } from '@freshet/harness/gateway';
import { fromAws, NEVER } from '@freshet/harness/tenant';

test('an AWS user can turn polling off', async ({ t, world, onTestFinished }) => {
  const { url, call } = await world.aws();
  const [front, post] = await Promise.all([
    startFront(url, onTestFinished),
    startGateway(world, onTestFinished),
  ]);
  await t.useAws('SecretsManager', { endpoint: front.url });
  const Name = `${t.namespace}/db`;
  const { ARN } = await call('secretsmanager.CreateSecret', { Name, SecretString: '{"password": "first"}' });
  expect((await t.synced('db', { ...fromAws(ARN), ...NEVER })).nextSync).toBeUndefined();

  const { VersionId } = await call('secretsmanager.PutSecretValue', {
    SecretId: Name,
    SecretString: '{"password": "second"}',
  });
  expect((await post('/v1/webhooks/aws', labelUpdated(Name, VersionId))).status).toBe(202);
  await t.holds('db', 'password', 'second');
  await t.settled();
  expect(front.calls('GetSecretValue')).toHaveLength(2);

  await t.synced('all', { sources: [{ backend: 'aws', keyPrefix: `${t.namespace}/` }], ...NEVER });
  const third = await call('secretsmanager.CreateSecret', {
    Name: `${t.namespace}/new`,
    SecretString: 'third',
  });
  await post('/v1/webhooks/aws', labelUpdated(`${t.namespace}/new`, third.VersionId));
  await t.holds('all', `${t.namespace}_new`, 'third');
});
