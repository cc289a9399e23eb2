import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver, fromSecret, NEVER } from '@freshet/harness/tenant';

const run = (t, ...args) => t.world.freshet([...args, '-n', t.namespace]);

async function behind(t, ...target) {
  const { code, stdout } = await run(t, 'verify', ...target, '--timeout', '0', '--json');
  return [code, ...JSON.parse(stdout).behind.map(({ name, reason }) => `${name}: ${reason}`)];
}

describe.concurrent('what is suspended', () => {
  test('is not read, and afterwards only for what fell due, was requested or was edited', async ({ t }) => {
    const names = ['idle', 'requested', 'edited', 'due', 'new'];
    const reads = () => names.map((name) => t.driver.readsOf(name).length);
    for (const name of names) t.driver.set(name, { data: { a: 'good' } });
    for (const name of names.slice(0, 4)) await t.synced(name, fromDriver(name));
    const { nextSync } = await t.status('idle');

    expect(await run(t, 'suspend', '--backend', 'driver')).toMatchObject({ code: 0 });
    for (const name of names.slice(0, 4)) await t.reports(name, 'Suspended');
    for (const name of names) t.driver.set(name, { data: { a: 'new' } });
    expect(await run(t, 'requeue', 'requested', '--wait')).toMatchObject({ code: 1 });
    await t.annotate('SecretSync', 'due', { 'freshet.dev/requeue-at': new Date().toISOString() });
    for (const name of ['edited', 'new']) await t.sync(name, fromDriver(name, NEVER));
    for (const name of ['edited', 'new']) await t.reports(name, 'Suspended');
    await t.settled();
    expect([reads(), await t.data('requested')]).toEqual([[1, 1, 1, 1, 0], { a: 'good' }]);

    expect(await run(t, 'resume', '--backend', 'driver')).toMatchObject({ code: 0 });
    for (const name of names.slice(1)) await t.holds(name, 'a', 'new');
    expect(await t.reports('idle', 'Synced')).toMatchObject({ nextSync });
    await t.settled();
    expect(reads()).toEqual([1, 2, 2, 2, 1]);
  });

  test.for([['--backend', 'driver', '--key', 'd*'], ['db']])(
    'issues nothing unless that was asked for meanwhile: %s',
    async (target, { t }) => {
      let issued = 0;
      t.driver.set('db', () => ({ data: { user: `user-${++issued}` }, issued: true }));
      await t.synced('db', fromDriver('db'));
      for (const [isRequested, user] of [
        [false, 'user-1'],
        [true, 'user-2'],
      ]) {
        await run(t, 'suspend', ...target);
        await t.reports('db', 'Suspended');
        if (isRequested) await run(t, 'requeue', 'db', '--wait');
        await run(t, 'resume', ...target);
        await t.reports('db', 'Synced');
        await t.settled();
        expect(await t.data('db')).toEqual({ user });
      }
    },
  );
});

describe.concurrent('the command line', () => {
  test('suspends and resumes objects, and says what it cannot do', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k'));
    expect((await run(t, 'suspend', '--id', 'k')).stdout).toBe(`SecretSync ${t.namespace}/db: suspended\n`);
    await t.reports('db', 'Suspended');
    expect(await behind(t, 'db')).toEqual([1, 'db: suspended']);
    await run(t, 'resume', 'db');
    await t.reports('db', 'Synced');
    const wrong = [
      ['suspend', 'absent'],
      ['suspend', 'db', '--key', 'k'],
      ['resume', '--backend', 'driver', '--key', 'k'],
      ['suspend'],
    ];
    expect(await Promise.all(wrong.map(async (args) => (await run(t, ...args)).code))).toEqual([3, 2, 2, 2]);
  });

  test('verify follows chains, names each cause, and reads nothing', async ({ t, other }) => {
    t.driver.set('k', { data: { a: 'hunter2' } });
    t.driver.set('old', { data: { b: '1' } });
    const annotations = { 'freshet.dev/allow-namespaces': '*' };
    const sources = [
      { backend: 'driver', key: 'k' },
      { backend: 'driver', key: 'old', version: 1 },
    ];
    await t.synced('db', { sources, target: { annotations } });
    await other.synced('copy', { sources: [{ secret: { namespace: t.namespace, name: 'db' } }] });
    await other.synced('last', fromSecret('copy'));
    expect((await run(t, 'requeue', 'db', '--wait')).stderr).toContain('freshet verify');
    const reads = t.driver.reads.length;

    const current = await run(t, 'verify', '--id', 'k');
    expect([current.code, current.stdout]).toEqual([0, expect.stringContaining('3 SecretSyncs')]);
    expect(await behind(t, '--id', 'old')).toEqual([
      1,
      'db: pinned',
      'copy: not yet read',
      'last: not yet read',
    ]);
    await other.fails(
      'last',
      { sources: [{ secret: { name: 'copy' }, select: { a: 'absent' } }] },
      'InvalidData',
    );
    expect(await behind(t, '--id', 'k')).toEqual([1, 'last: failing']);
    expect(await behind(t, 'absent')).toEqual([3]);
    expect(t.driver.reads).toHaveLength(reads);

    const release = t.driver.hold('k');
    await t.requeue('db');
    await t.read('k', 3);
    expect(await behind(t, '--id', 'k')).toContain('db: not yet read');
    release();
  });
});
