import { readFileSync, writeFileSync } from 'node:fs';
import { doctor } from '@freshet/harness/doctor';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { tenantKubeconfig } from '@freshet/harness/rights';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { iso, runFreshet } from '@freshet/harness/world';
import { describe } from 'vitest';

const HOUR = 3_600_000;
const labels = { app: 'shop' };

/** Runs commands with nothing but the kubeconfig of the namespace's editor. */
async function asTenant({ world, namespace }) {
  const KUBECONFIG = await tenantKubeconfig(world.sandbox.group, world.servers.kubernetes, namespace);
  return Object.assign((...args) => runFreshet(args, { KUBECONFIG }), { KUBECONFIG });
}

describe.concurrent('a tenant with only a kubeconfig', () => {
  test('requeues a name or a selector, and learns the result', async ({ t, expect }) => {
    t.driver.set('k', { data: { a: '1' } });
    const [freshet] = await Promise.all([
      asTenant(t),
      t.synced('good', fromDriver('k', NEVER), { labels }),
      t.sync('broken', fromDriver('absent'), { labels }),
      t.sync('paused', fromDriver('k', { suspend: true }), { labels }),
    ]);
    t.driver.set('k', { data: { a: '2' } });
    expect(await freshet('requeue', 'good', '--wait', '--reason', 'leak')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^\[1\/1\] changed .*good\n.*1 of 1 synced\n$/),
      stderr: expect.stringMatching(/by annotation, so --reason .* not recorded.* you may not see/),
    });
    expect(await t.data('good')).toEqual({ a: '2' });

    const [all, nobody, rotation] = await Promise.all([
      freshet('requeue', '-l', 'app=shop', '--wait', '--json'),
      freshet('requeue', 'nobody', '--in', '1h'),
      freshet('requeue', 'good', '--rotate'),
    ]);
    const results = JSON.parse(all.stdout).objects.map(({ name, result }) => [name, result]);
    expect(Object.fromEntries(results)).toEqual({ good: 'unchanged', broken: 'failed', paused: 'skipped' });
    expect([all.code, nobody.code, rotation.code]).toEqual([1, 3, 2]);
    expect(rotation.stderr).toContain('--rotate needs NATS');
    expect(t.driver.readsOf('k')).toHaveLength(3);
  });

  test('requeues for a time, sees that in the schedule, and moves it', async ({ t, expect }) => {
    t.driver.set('k', { data: { a: '1' } });
    const [freshet] = await Promise.all([asTenant(t), t.synced('db', fromDriver('k', NEVER))]);
    const at = iso(Date.now() + HOUR);
    expect((await freshet('requeue', 'db', '--at', at)).stdout).toContain(`will be synced at ${at}`);
    await expect.poll(async () => (await t.status('db')).nextSync, { timeout: 30_000 }).toBe(at);
    const { code, stdout } = await freshet('schedule');
    expect([code, stdout]).toEqual([0, expect.stringMatching(`${at}[^]*Not shown: timed requests`)]);

    const soon = Date.now() + 4000;
    expect((await freshet('requeue', 'db', '--at', iso(soon), '--wait')).code).toBe(0);
    expect(t.driver.readsOf('k').map((read) => read.at >= soon)).toEqual([false, true]);
  });

  test('stops waiting for a request that is replaced', async ({ t, expect }) => {
    const [freshet] = await Promise.all([asTenant(t), t.sync('db', fromDriver('k', { suspend: true }))]);
    const waiting = freshet('requeue', 'db', '--in', '1h', '--wait');
    await expect
      .poll(async () => (await t.get('SecretSync', 'db')).metadata.annotations?.['freshet.dev/requeue-at'], {
        timeout: 30_000,
      })
      .toBeDefined();
    await freshet('requeue', 'db', '--in', '2h');
    expect(await waiting).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('cancelled or replaced'),
    });
  });

  test('with few rights, learns which matches were requested and what the schedule lacks', async ({
    t,
    world,
    expect,
  }) => {
    t.driver.set('k', { data: { a: '1' } });
    const secretSyncs = { apiGroups: ['freshet.dev'], resources: ['secretsyncs'] };
    const rules = [
      { ...secretSyncs, verbs: ['get', 'list'] },
      { ...secretSyncs, verbs: ['patch'], resourceNames: ['b'] },
    ];
    const [KUBECONFIG] = await Promise.all([
      tenantKubeconfig(world.sandbox.group, world.servers.kubernetes, t.namespace, rules),
      t.synced('a', fromDriver('k'), { labels }),
      t.synced('b', fromDriver('k', NEVER), { labels }),
      t.sync('shared', { sources: [{ clusterBackend: 'absent', key: 'k' }], suspend: true }),
    ]);
    const freshet = (...args) => runFreshet(args, { KUBECONFIG });
    const [sent, waited, schedule] = await Promise.all([
      freshet('requeue', '-l', 'app=shop', '--in', '1h'),
      freshet('requeue', '-l', 'app=shop', '--wait', '--json'),
      freshet('schedule'),
    ]);
    expect([sent.code, waited.code]).toEqual([1, 1]);
    expect(sent.stdout).toMatch(/^requested .*\/b\nnot requested .*\/a .*403.*\n.*1 of 2 requested for/);
    expect(JSON.parse(waited.stdout).objects).toMatchObject([
      { name: 'a', result: 'failed', reason: 'NotRequested' },
      { name: 'b', result: 'unchanged' },
    ]);
    expect(schedule.stdout).toMatch(/intervals of SecretBackends.*\n.*intervals of ClusterSecretBackends/);
  });

  test('is told by doctor what cannot be checked, and of no fault', async ({ t, expect }) => {
    const { KUBECONFIG } = await asTenant(t);
    const reports = await Promise.all(
      [[], ['-n', t.namespace]].map((flags) => doctor(flags, { KUBECONFIG })),
    );
    for (const { code, lines } of reports)
      expect([code, lines.filter((line) => !line.startsWith('unknown'))]).toEqual([3, []]);
  });
});

test('--context chooses among contexts, before or after the command, and a broken one is ignored', async ({
  t,
  world,
  expect,
}) => {
  await t.sync('db', fromDriver('k', { suspend: true }));
  const config = JSON.parse(readFileSync(world.sandbox.env.KUBECONFIG, 'utf8'));
  const [{ context }] = config.contexts;
  config.contexts.push({ name: 'shop', context: { ...context, namespace: t.namespace } }, { name: 'broken' });
  const file = world.sandbox.group.file(`contexts-${t.namespace}`);
  writeFileSync(file, JSON.stringify(config));

  const flags = ['--kubeconfig', file, '--context', 'shop'];
  const [before, after, unknown] = await Promise.all([
    runFreshet([...flags, 'status'], {}),
    runFreshet(['status', ...flags], { KUBECONFIG: '/nonexistent' }),
    runFreshet(['requeue', '--id', 'x', '--context', 'sohp'], { KUBECONFIG: file }),
  ]);
  for (const { stdout } of [before, after]) expect(stdout).toMatch(/\bdb\b/);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringMatching(/no usable context.*shop/) });
});

test('a flag that chooses a cluster warns that the NATS address of the environment wins', async ({
  t,
  world,
  expect,
}) => {
  const { KUBECONFIG, FRESHET_NATS_URL } = world.sandbox.env;
  const [{ name }] = JSON.parse(readFileSync(KUBECONFIG, 'utf8')).contexts;
  const requeue = (flags, env = {}) => world.freshet(['requeue', '--id', t.namespace, ...flags], env);
  expect(
    await Promise.all([
      requeue(['--context', name]),
      requeue(['--kubeconfig', '/nonexistent']),
      requeue(['--context', name, '--nats-url', FRESHET_NATS_URL]),
      requeue([], { FRESHET_CONTEXT: name }),
    ]),
  ).toMatchObject([
    { code: 0, stderr: expect.stringContaining('at FRESHET_NATS_URL, not through --context') },
    { code: 0, stderr: expect.stringContaining('not through --kubeconfig') },
    { code: 0, stderr: '' },
    { code: 0, stderr: '' },
  ]);
});
