import { sharedTest as test } from '@freshet/harness/fixtures';
import { leasedUsers } from '@freshet/harness/leased-users';
import { fromVault } from '@freshet/harness/tenant';
import { startVaultProxy } from '@freshet/harness/vault-proxy';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';

const put = (t, name) =>
  t.world.vault.call('POST', `secret/data/${t.namespace}/${name}`, { data: { a: name } });

describe.concurrent("Vault's refusals", () => {
  test('each has its own remedy', async ({ t }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [
      'path "nowhere/*" { capabilities = ["read"] }',
      'path "secret/data/a" { capabilities = ["read"] }',
    ]);
    expect(await t.fails('role', fromVault(`${t.namespace}/creds/nobody`), 'InvalidData')).toMatch(
      /no such role/,
    );
    expect(await t.fails('mount', fromVault('nowhere/db'), 'Denied')).toMatch(/no such mount/);
    expect(await t.fails('path', fromVault('secret/b'), 'Denied')).toContain(
      'path "secret/data/b" { capabilities = ["read"] }',
    );
    expect(await t.fails('engine', fromVault('elsewhere/b'), 'Denied')).toMatch(/no policy .* mount/);
    await t.useVault('not-a-token');
    expect(await t.fails('token', fromVault('secret/a'), 'Denied')).toMatch(
      /token is wrong, expired or revoked/,
    );
  });

  test('a token with few uses takes no lease along, and denies no read', async ({ t }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({ token_num_uses: 4 }, [
      `path "secret/data/${t.namespace}/*" { capabilities = ["read"] }`,
    ]);
    await t.synced('db', fromVault(users.key));
    const names = Array.from({ length: 16 }, (_, index) => `setting-${index}`);
    await Promise.all(
      names.map((name) =>
        put(t, name).then(() => t.synced(name, fromVault(`secret/${t.namespace}/${name}`))),
      ),
    );
    await t.settled();
    expect([
      await users.logsIn(await t.data('db')),
      names.flatMap((name) => t.events('failed', name)),
    ]).toEqual([true, []]);
  });

  test('denials pile up no logins without the default policy, and a new policy is noticed', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const proxy = await startVaultProxy(world, onTestFinished);
    const users = await leasedUsers(t);
    await users.useAppRole({ token_no_default_policy: true }, [], proxy.url);
    await put(t, 'db');
    await t.fails('db', fromVault(`secret/${t.namespace}/db`), 'Denied');
    for (let failures = 2; failures <= 8; failures++)
      await t.requeue('db').then(() => t.event('failed', 'db', failures));
    // Each of two syncers has a login, and on a slow machine may have checked for new policies once.
    expect(proxy.count('/login')).toBeLessThanOrEqual(4);

    const policy = `path "secret/data/${t.namespace}/*" { capabilities = ["read"] }`;
    await world.vault.call('PUT', `sys/policies/acl/${t.namespace}-kv`, { policy });
    await world.vault.call('POST', `auth/${t.namespace}/role/app`, {
      token_policies: `${t.namespace},${t.namespace}-kv`,
    });
    await until('it is synced', () => t.data('db'), 70_000);
  });

  test("KV version 2's own paths are read, unless an entry has that name", async ({ t, world }) => {
    const mount = `${t.namespace}-kv`;
    await world.vault.call('POST', `sys/mounts/${mount}`, { type: 'kv', options: { version: '2' } });
    for (const name of ['db', 'config'])
      await until('the engine is ready', () =>
        world.vault.call('POST', `${mount}/data/${name}`, { data: { a: name } }),
      );
    await t.useVault();
    await t.synced('version', fromVault(`${mount}/metadata/db`, { select: { v: 'current_version' } }));
    await t.synced('entry', fromVault(`${mount}/config`));
    expect([await t.data('version'), await t.data('entry')]).toEqual([{ v: '1' }, { a: 'config' }]);

    await world.vault.call('DELETE', `${mount}/metadata/config`);
    await t.requeue('entry');
    await t.reports('entry', 'SourceNotFound');
  });
});
