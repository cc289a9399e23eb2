import { leasedUsers } from '@freshet/harness/leased-users';
import { fromVault } from '@freshet/harness/tenant';
import { CORE } from '@freshet/harness/world';
import { describe, expect, test } from 'vitest';
import { releasedBuild } from './builds.ts';
import { install } from './install.ts';
import { RELEASES } from './releases.ts';

describe.for(RELEASES)('after $version', ({ commit }) => {
  test("neither the upgrade nor an edit of the backend's limits issues a lease, and the next one is kept", async () => {
    const old = releasedBuild(commit);
    const { world, t } = await install(old);
    await world.startServices(CORE, {}, old);
    const users = await leasedUsers(t, { default_ttl: '24h' });
    await users.useAppRole({ token_ttl: '24h' });
    const { nextSync } = await t.synced('db', fromVault(users.key));
    await world.stopServices('SIGTERM');

    await world.startServices();
    await t.settled();
    await t.patch('SecretBackend', 'vault', { spec: { defaultInterval: '1m', limits: { concurrency: 4 } } });
    await t.settled();
    expect([(await users.leases()).length, (await t.status('db')).nextSync]).toEqual([1, nextSync]);

    await t.requeue('db');
    await t.event('changed', 'db', 2);
    const { username } = await t.data('db');
    await t.remove('Secret', 'db');
    await t.holds('db', 'username', username);
    expect(await users.leases()).toHaveLength(2);
  });
});
