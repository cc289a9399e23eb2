import { bookkeepingOf, readyOf } from '@freshet/api';
import { startAdmissionWebhook } from '@freshet/harness/admission';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { leasedUsers, RENEW, RENEW_TOKEN, REVOKE } from '@freshet/harness/leased-users';
import { fromDriver, fromSecret, fromVault, Tenant } from '@freshet/harness/tenant';
import { startVaultProxy } from '@freshet/harness/vault-proxy';
import { restartsOf, workload } from '@freshet/harness/workloads';
import { resourceOf } from '@freshet/harness/world';
import { pathOf } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';

const RENEWED = { lease: { renew: true } };
const REVOKED = { lease: { revoke: true, revokeAfter: '1s' } };

const says = (t, name, pattern) =>
  until(`${name} says ${pattern}`, async () => pattern.test(readyOf(await t.status(name)).message), 30_000);

/** Tries the Secret's user until the condition holds, and returns the users that it held. */
async function usersUntil(t, users, what, isDone) {
  const [names, dead] = [new Set(), []];
  const probe = async () => {
    const user = await t.data('db');
    if (!(await users.logsIn(user))) dead.push(user.username);
    return isDone(names.add(user.username));
  };
  await until(what, probe, 60_000);
  expect(dead).toEqual([]);
  return names;
}

async function replace(t, name = 'db') {
  const [before, changes] = [await t.data(name), t.events('changed', name).length];
  await t.requeue(name);
  await t.event('changed', name, changes + 1);
  return before;
}

describe.concurrent('lease.renew', () => {
  test('one user outlives its lease and its token, with no restart, and the expiry moves down a chain', async ({
    t,
    world,
  }) => {
    const users = await leasedUsers(t, { default_ttl: 12 });
    await users.useAppRole({ token_ttl: 9 }, [RENEW_TOKEN]);
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    t.driver.set('config', { data: { host: 'a' } });
    const sources = [...fromVault(users.key, RENEWED).sources, ...fromDriver('config').sources];
    const { lastSync } = await t.synced('db', { sources, restart: [{ kind: 'Deployment', name: 'app' }] });
    await t.synced('copy', fromSecret('db'));

    const hasOutlived = async () =>
      Date.parse((await t.status('copy')).expiresAt) > Date.parse(lastSync) + 24_000;
    expect((await usersUntil(t, users, 'it is renewed three times', hasOutlived)).size).toBe(1);
    expect([await restartsOf(world, app), t.driver.reads.length]).toEqual([0, 1]);
    expect((await world.freshet(['status', '-n', t.namespace])).stdout).toMatch(/db +synced .*Lease renewal/);
    expect((await world.freshet(['schedule', '-n', t.namespace])).stdout).toMatch(/renewal +\S+\/db/);
    expect(await world.metric('freshet_values_renewed_total', 'vault')).toBeGreaterThanOrEqual(3);
  });

  test('it goes on beside a source that fails', async ({ t }) => {
    const users = await leasedUsers(t, { default_ttl: 9 });
    await users.useAppRole();
    t.driver.set('config', { data: { host: 'a' } });
    const sources = [...fromVault(users.key, RENEWED).sources, ...fromDriver('config').sources];
    const { expiresAt } = await t.synced('db', { sources });
    t.driver.set('config', 403);
    await t.requeue('db');
    await t.reports('db', 'Denied');
    await usersUntil(
      t,
      users,
      'its first expiry has passed',
      () => Date.now() > Date.parse(expiresAt) + 2000,
    );
    expect([await users.leases(), t.events('expired', 'db')]).toEqual([[expect.any(String)], []]);
  });

  test.for([
    ["Vault's maximum is near", { default_ttl: 9, max_ttl: 16 }, {}, /up to date$/],
    ['the policy lacks renewal', { default_ttl: 9 }, { token_no_default_policy: true }, RENEW],
    ['the policy lacks renewal of the token', { default_ttl: 600 }, { token_ttl: 9 }, RENEW_TOKEN],
  ])('the value is replaced in time where %s', async ([, role, login, message], { t }) => {
    const users = await leasedUsers(t, role);
    await users.useAppRole(login);
    await t.synced('db', fromVault(users.key, RENEWED));
    await usersUntil(t, users, 'it is replaced', (names) => names.size === 2);
    expect(readyOf(await t.reports('db', 'Synced')).message).toMatch(message);
  });

  test('a lease that Vault no longer knows is replaced at its renewal', async ({ t, world }) => {
    const users = await leasedUsers(t, { default_ttl: 9 });
    await users.useAppRole();
    await t.synced('db', fromVault(users.key, RENEWED));
    await world.vault.call('PUT', `sys/leases/revoke-prefix/${users.key}`, { sync: true });
    await t.event('changed', 'db', 2);
    expect([await users.logsIn(await t.data('db')), t.events('expired', 'db')]).toEqual([true, []]);
  });

  test('one that is gone and cannot be replaced is not called Synced', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const users = await leasedUsers(t, { default_ttl: 18 });
    await users.useAppRole();
    await t.synced('db', fromVault(users.key, RENEWED));
    onTestFinished(await startAdmissionWebhook([t], () => ({ code: 403 })));
    await world.vault.call('PUT', `sys/leases/revoke-prefix/${users.key}`, { sync: true });
    await until('a sync fails', () => t.events('failed', 'db')[0], 30_000);
    const [{ data, time }] = t.events('failed', 'db');
    expect(Date.parse(time)).toBeLessThan(Date.parse(data.expiresAt));
  });
});

describe.concurrent('lease.revoke', () => {
  test('a replaced lease lives until its rollout has finished', async ({ t, world }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [REVOKE]);
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    await t.synced('db', {
      ...fromVault(users.key, REVOKED),
      restart: [{ kind: 'Deployment', name: 'app' }],
    });
    const first = await replace(t);
    await says(t, 'db', /waits for the rollout of Deployment app/);
    await until(
      'it has looked again',
      async () => bookkeepingOf(await t.status('db')).kept.cleanup.tries > 2,
    );
    expect(await users.logsIn(first)).toBe(true);

    const status = {
      observedGeneration: 2,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    };
    await world.kube.call('PATCH', `${pathOf(resourceOf(app), app.metadata)}/status`, {
      contentType: 'application/merge-patch+json',
      body: { status },
    });
    await until('it is revoked', async () => !(await users.logsIn(first)), 30_000);
    await says(t, 'db', /up to date$/);
    expect(await users.logsIn(await t.data('db'))).toBe(true);
  });

  test('the status says which line the policy lacks, and the lease stays owed', async ({ t }) => {
    const users = await leasedUsers(t);
    await users.useAppRole();
    await t.synced('db', fromVault(users.key, REVOKED));
    const first = await replace(t);
    await says(t, 'db', /sys\/leases\/revoke" \{ capabilities = \["update"\]/);
    await users.allow(REVOKE);
    await until('it is revoked', async () => !(await users.logsIn(first)), 30_000);
  });

  test('the lease of a source that is removed ends, and nothing is left behind', async ({ t }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [REVOKE]);
    await t.synced('db', fromVault(users.key, REVOKED));
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k'));
    await until('the kept Secret has gone', async () => !(await t.get('Secret', 'db.freshet-kept')));
    expect([await users.leases(), (await t.get('SecretSync', 'db')).metadata.finalizers]).toEqual([
      [],
      undefined,
    ]);
  });

  test.for([
    ['Own', 'Background', 0],
    ['Own', 'Foreground', 0],
    ['Own', 'Orphan', 1],
    ['Orphan', 'Background', 1],
  ])(
    'in mode %s, a deletion of kind %s leaves %i leases',
    async ([mode, propagationPolicy, left], { t, world }) => {
      const users = await leasedUsers(t);
      await users.useAppRole({}, [REVOKE]);
      await t.synced('db', { ...fromVault(users.key, { lease: { revoke: true } }), target: { mode } });
      await replace(t);
      await until('the replaced one is known', async () => bookkeepingOf(await t.status('db')).kept.cleanup);
      await world.kube.call('DELETE', `/apis/freshet.dev/v1/namespaces/${t.namespace}/secretsyncs/db`, {
        query: { propagationPolicy },
      });
      await until('it has gone', async () => !(await t.get('SecretSync', 'db')), 60_000);
      expect(await users.leases()).toHaveLength(left);
      if (left) expect(await users.logsIn(await t.data('db'))).toBe(true);

      if (left) await t.remove('Secret', 'db');
      await until(
        'the kept Secret goes with the target',
        async () => !(await t.get('Secret', 'db.freshet-kept')),
        30_000,
      );
    },
  );

  test('the deletion of an Orphan leaves a replaced lease whose rollout is unfinished', async ({
    t,
    world,
  }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [REVOKE]);
    await world.apply(workload(t, 'Deployment', 'app'));
    const restart = [{ kind: 'Deployment', name: 'app' }];
    await t.synced('db', { ...fromVault(users.key, REVOKED), target: { mode: 'Orphan' }, restart });
    await replace(t);
    await says(t, 'db', /waits for the rollout/);
    await t.remove('SecretSync', 'db');
    await until('it says so', async () => (await t.kubernetesEvents()).includes('Warning LeaseNotRevoked'));
    expect([await t.get('SecretSync', 'db'), (await users.leases()).length]).toEqual([undefined, 2]);
  });

  test('a backend that is away holds up the deletion of a SecretSync, and not that of its namespace', async ({
    world,
    onTestFinished,
  }) => {
    const t = await Tenant.create(world);
    onTestFinished(() => t.driver.close());
    const users = await leasedUsers(t);
    let closeVault;
    const proxy = await startVaultProxy(world, (close) => (closeVault = close));
    await users.useAppRole({}, [REVOKE], proxy.url);
    await t.synced('db', fromVault(users.key, REVOKED));
    closeVault();
    await t.remove('SecretSync', 'db');
    await says(t, 'db', /deletion waits/);
    await world.remove(t.namespaceObject);
    await until('it has gone', async () => !(await t.get('SecretSync', 'db')), 60_000);
    expect(await users.leases()).toHaveLength(1);
  });

  test("another's lease that is written into the kept Secret is left alone", async ({ t }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [REVOKE]);
    for (const name of ['db', 'victim']) await t.synced(name, fromVault(users.key, REVOKED));
    const indexOf = async (name) => JSON.parse((await t.data(`${name}.freshet-kept`))['index.json']);
    const [own, stolen] = [await indexOf('db'), Object.values((await indexOf('victim')).issued)[0]];
    const replaced = [{ source: 'gone', issuer: stolen.issuer, ...stolen.lease, revokeAfterMs: 0 }];
    await t.patch('Secret', 'db.freshet-kept', {
      stringData: { 'index.json': JSON.stringify({ ...own, replaced }) },
    });

    const first = await replace(t);
    await until('its own is revoked', async () => !(await users.logsIn(first)));
    expect(await users.logsIn(await t.data('victim'))).toBe(true);
  });
});
