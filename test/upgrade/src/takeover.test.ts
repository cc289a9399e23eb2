import { fromDriver, fromSecret, fromVault, NEVER } from '@freshet/harness/tenant';
import { CORE, iso } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { describe, expect, onTestFinished, test } from 'vitest';
import { currentBuild, releasedBuild } from './builds.ts';
import { countReads, expireOnce, install, readCounts, VALUES, WIDGET } from './install.ts';
import { RELEASES } from './releases.ts';
import { subjectsIn, timersIn } from './stores.ts';

const HOUR = 3_600_000;
/** Long enough for the old services to be stopped first, also on a busy machine. */
const LEAD_MS = 20_000;
const LONG_WAIT_MS = 60_000;

/** Each of these is owed exactly one more read when the old services stop. */
const OWED = [
  'lane-changed',
  'lane-requested',
  'lane-due',
  'not-matched',
  'not-scheduled',
  'timed',
  'expiring',
];

/** Stores objects that have no reason to sync for an hour or more, and returns their names. */
async function storeIdleObjects(t) {
  const { vault } = t.world;
  const idle = {
    daily: fromDriver('daily', { refresh: { interval: '24h' } }),
    token: fromDriver('token', NEVER),
    shaped: fromDriver('shaped', { target: { template: { url: 'db://{{ .read }}' } } }),
    merged: fromDriver('merged', { target: { mode: 'Merge' } }),
    mixed: { sources: [{ backend: 'driver', key: 'mixed' }, { secret: { name: 'plain' } }] },
    copy: fromSecret('daily'),
    kv: fromVault('secret/db'),
  };
  for (const key of ['shaped', 'merged', 'mixed']) countReads(t, key);
  countReads(t, 'daily', { ids: ['account-42'] });
  countReads(t, 'token', { expiresAt: iso(Date.now() + 6 * HOUR) });
  t.driver.set('refused', { status: 429, headers: { 'retry-after': '3600' } });
  await Promise.all([
    t.secret('merged', { theirs: '1' }, { annotations: { 'freshet.dev/allow-write': 'merged' } }),
    t.secret('plain', { plain: '1' }),
    t.backend('throttled', { driver: { url: t.driver.url } }),
    t.useVault(),
    vault.call('POST', 'secret/data/db', { data: { password: 'first' } }),
  ]);
  for (const [name, spec] of Object.entries(idle)) await t.synced(name, spec);
  await t.fails('refused', { sources: [{ backend: 'throttled', key: 'refused' }] }, 'BackendUnavailable');
  await t.fails('suspended', fromDriver('suspended', { suspend: true }), 'Suspended');
  // A request that has been served must not be served again.
  await t.requeue('daily');
  await t.holds('copy', 'read', '2');
  // Any further read of Vault would now show in the Secret.
  await vault.call('POST', 'secret/data/db', { data: { password: 'second' } });
  return [...Object.keys(idle), 'refused', 'suspended'];
}

/** Returns a function that gives the annotation which the rule last set on its one object. */
async function storeRule({ world, namespace }) {
  const widget = await world.apply({ ...WIDGET, metadata: { namespace, name: 'widget' }, spec: { id: 'w' } });
  const rule = await world.apply({
    apiVersion: 'freshet.dev/v1',
    kind: 'RequeueRule',
    metadata: { name: 'widgets' },
    spec: { resource: WIDGET, annotation: 'wake', idFields: ['spec.id'] },
  });
  await until('the rule is watching', async () =>
    (await world.get(rule)).status.conditions.some(({ reason }) => reason === 'Watching'),
  );
  const annotation = async () => (await world.get(widget)).metadata.annotations?.wake;
  await world.requeue({ id: 'w' });
  await until('the widget is woken', annotation);
  return annotation;
}

/** The statuses, and the versions of the Secrets, which any write would change. */
function snapshot(t, names) {
  const stateOf = async (name) => [
    await t.status(name),
    (await t.get('Secret', name))?.metadata.resourceVersion,
  ];
  return Promise.all(names.map(stateOf));
}

describe.for(RELEASES)('after $version', ({ commit }) => {
  const old = releasedBuild(commit);

  test('this build takes over what is stored, loses nothing and reads nothing without a reason', async () => {
    const { world, t } = await install(old);
    const { namespace } = t;
    await world.startServices(CORE, {}, old);
    const client = await old.connect(world.servers.nats.url);
    onTestFinished(() => client.close());
    const requeue = (name, more) => client.requeue({ namespace, name, requestId: name, ...more });

    const idle = await storeIdleObjects(t);
    const wakeAnnotation = await storeRule(t);
    const firstWake = await wakeAnnotation();
    for (const name of OWED) countReads(t, name);
    const requested = OWED.filter((name) => !['lane-due', 'expiring'].includes(name));
    await Promise.all(requested.map((name) => t.synced(name, fromDriver(name, NEVER))));
    await t.settled();

    // A controller's durable consumer has handled one request, and is then down for the whole upgrade.
    const consumed = [];
    const consume = (signal) =>
      client.consumeDue({ durable: 'controller', signal }, ({ requestId }) => void consumed.push(requestId));
    const stopConsuming = new AbortController();
    const consumer = await consume(stopConsuming.signal);
    await requeue('nobody');
    await until('the consumer has the request', () => consumed.includes('nobody'));
    stopConsuming.abort();
    await consumer.done;

    // Timers: timed requests, and tokens that are replaced at two thirds of their life.
    const at = Date.now() + LEAD_MS;
    await requeue('timed', { at: iso(at) });
    await requeue('daily', { at: iso(at + HOUR), reason: 'next hour' });
    for (const [name, dueInMs] of Object.entries({ expiring: LEAD_MS, 'lane-due': LEAD_MS / 4 })) {
      expireOnce(t, name, dueInMs);
      await t.synced(name, fromDriver(name, NEVER));
    }

    // The services stop from last to first, so that work is left in front of each.
    expect(await world.stopServices('SIGTERM', ['syncer'])).toEqual([0]);
    await t.sync('lane-changed', fromDriver('lane-changed', { ...NEVER, target: { labels: { a: 'b' } } }));
    await requeue('lane-requested');
    await until('each lane holds work', async () => {
      const subjects = await subjectsIn(world, 'FRESHET_WORK');
      return ['changed', 'requested', 'due'].every((lane) =>
        subjects.includes(`freshet.work.${lane}.secretsync.${namespace}.lane-${lane}`),
      );
    });
    expect(await world.stopServices('SIGTERM', ['watcher'])).toEqual([0]);
    await requeue('not-matched');
    await until('it has fired', async () => (await subjectsIn(world, 'FRESHET_REQUEUE')).length === 0);
    expect(await world.stopServices('SIGTERM', ['scheduler'])).toEqual([0]);
    await requeue('not-scheduled');

    const timers = await timersIn(world);
    expect(timers.map(({ name }) => name)).toEqual(expect.arrayContaining(['timed', 'expiring', 'daily']));
    const before = await snapshot(t, idle);
    const readsBefore = readCounts(t);
    expect(OWED.map((name) => readsBefore[name])).toEqual(OWED.map(() => 1));

    world.release.chart = currentBuild.chart;
    await world.release.upgrade(VALUES);
    await world.startServices();
    await consume();

    for (const name of OWED) await t.holds(name, 'read', '2', LONG_WAIT_MS);
    await t.settled();
    expect(readCounts(t)).toEqual({ ...readsBefore, ...Object.fromEntries(OWED.map((name) => [name, 2])) });
    expect(t.driver.readsOf('timed')[1].at).toBeGreaterThanOrEqual(at);
    // A value that expires may be issued. Its status gains the digests that spare it a read when `allow` is edited.
    const [{ internal }] = before[idle.indexOf('token')];
    const digest = expect.any(String);
    Object.assign(internal, {
      isPlanFixed: true,
      seen: { ...internal.seen, settings: digest, grants: digest, limits: digest },
    });
    expect(await snapshot(t, idle)).toEqual(before);
    expect(await wakeAnnotation()).toBe(firstWake);
    expect(await timersIn(world)).toEqual(
      expect.arrayContaining(timers.filter((timer) => timer.at > at + HOUR / 2)),
    );

    const missed = ['lane-requested', 'not-matched', 'not-scheduled', 'timed'];
    await until('the consumer has caught up', () => missed.every((name) => consumed.includes(name)));
    expect(consumed.filter((name) => name === 'nobody' || OWED.includes(name))).toHaveLength(
      1 + missed.length,
    );

    // The old client library, by an id that only the old status records.
    expect(await client.requeueAndWait({ id: 'account-42' })).toMatchObject({
      outcome: 'synced',
      objects: [{ name: 'daily', result: 'changed', changedKeys: ['read'] }],
    });
    await t.holds('copy', 'read', '3');
    await client.requeue({ id: 'w' });
    await until('the widget is woken again', async () => (await wakeAnnotation()) !== firstWake);

    // The old command line.
    const freshet = (...args) => world.freshet([...args, '-n', namespace], {}, old);
    expect(await freshet('requeue', 'kv', '--wait')).toMatchObject({ code: 0 });
    expect(await t.data('kv')).toEqual({ password: 'second' });
    expect(JSON.parse((await freshet('status', '--json')).stdout)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'kv', state: 'synced' }),
        expect.objectContaining({ name: 'refused', state: 'failing' }),
      ]),
    );
    expect((await freshet('tree', 'copy')).stdout).toContain('daily');
    await freshet('requeue', 'kv', '--in', '2h');
    await until('it lists the timed requests from before and after the upgrade', async () => {
      const { requests } = JSON.parse((await freshet('schedule', '--json')).stdout);
      return requests.map(({ name }) => name).join() === 'daily,kv';
    });
    const events = await world.sandbox.group.start({
      name: 'events',
      file: process.execPath,
      args: [old.executable, 'events', '-n', namespace, '--since', '1h'],
      env: world.sandbox.env,
    });
    await until(
      'it replays the events of both builds',
      () => events.log.match(/changed .*\/kv /g).length === 2,
    );
  });
});
