import { backUp } from '@freshet/harness/backups';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { leasedUsers, REVOKE } from '@freshet/harness/leased-users';
import { fromDriver, fromVault } from '@freshet/harness/tenant';
import { restartsOf, workload } from '@freshet/harness/workloads';
import { describe, expect } from 'vitest';

const [KEPT, TARGET, SYNC] = [
  ['Secret', 'db.freshet-kept'],
  ['Secret', 'db'],
  ['SecretSync', 'db'],
];
const PASSWORD = { generate: { password: {} }, as: 'password' };
const CONSENT = { annotations: { 'freshet.dev/allow-write': 'db' } };

describe.concurrent('after a restore', () => {
  test.for(['Own', 'Orphan', 'Merge'])(
    'a target in mode %s is taken up again, and a copy of it is not',
    async (mode, { t }) => {
      t.driver.set('k', { data: { a: '1' } });
      if (mode === 'Merge') await t.secret('db', { other: 'x' }, CONSENT);
      await t.synced('db', fromDriver('k', { target: { mode } }));
      const backup = await backUp(t, TARGET, SYNC);
      t.driver.set('k', { data: { a: '2', added: '3' } });
      await backup.restore();
      await t.holds('db', 'a', '2');

      await t.secret('copy', { a: '2' }, { annotations: (await t.get('Secret', 'db')).metadata.annotations });
      await t.fails('copy', fromDriver('k'), 'TargetConflict');
    },
  );

  test("a merge still leaves another writer's key alone", async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.secret('db', { other: 'theirs' }, CONSENT);
    await t.synced('db', fromDriver('k', { target: { mode: 'Merge' } }));
    const backup = await backUp(t, TARGET, SYNC);
    t.driver.set('k', { data: { a: '1', other: 'ours' } });
    await backup.restore();
    await t.reports('db', 'TargetConflict');
  });

  test.for([
    ['alone', []],
    ['beside a generated one', [PASSWORD]],
  ])('an issued value that a template hides is kept, %s', async ([, others], { t }) => {
    t.driver.set('k', { data: { user: 'first' }, issued: true });
    await t.synced('db', {
      sources: [...fromDriver('k').sources, ...others],
      target: { template: { all: '{{ toJson . }}' } },
    });
    const before = await t.data('db');
    await (await backUp(t, KEPT, TARGET, SYNC)).restore();
    await t.reports('db', 'Synced');
    expect([await t.data('db'), t.driver.reads.length]).toEqual([before, 1]);
  });

  test('a lease that was revoked since the backup is replaced, and the workloads restart', async ({
    t,
    world,
  }) => {
    const users = await leasedUsers(t);
    await users.useAppRole({}, [REVOKE]);
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    await t.synced('db', {
      ...fromVault(users.key, { lease: { revoke: true } }),
      restart: [{ kind: 'Deployment', name: 'app' }],
    });
    await (await backUp(t, KEPT, TARGET, SYNC)).restore();
    await t.reports('db', 'Synced');
    expect([await users.logsIn(await t.data('db')), await restartsOf(world, app)]).toEqual([true, 1]);
  });

  test('an older kept Secret does not replace the password that is in use', async ({ t }) => {
    await t.synced('db', { sources: [PASSWORD] });
    const backup = await backUp(t, KEPT);
    await t.requeue('db', { rotate: true });
    await t.event('changed', 'db', 2);
    const { password } = await t.data('db');
    await backup.restore();
    await t.requeue('db');
    await t.event('unchanged', 'db');
    expect((await t.data('db.freshet-kept'))['generated.password']).toBe(password);
  });
});
