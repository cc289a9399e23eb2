import { conditionOf } from '@freshet/api';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { startAdmissionWebhook } from '@freshet/harness/admission';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver, fromSecret } from '@freshet/harness/tenant';
import { restartsOf, workload } from '@freshet/harness/workloads';
import { iso } from '@freshet/harness/world';

const volumes = [{ name: 'db', projected: { sources: [{ secret: { name: 'db' } }] } }];
const using = (more) => ({ containers: [{ name: 'app', image: 'app', ...more }], volumes });
const BY_ENV = using({ envFrom: [{ secretRef: { name: 'db' } }] });
const BY_FILE = using({ volumeMounts: [{ name: 'db', mountPath: '/db' }] });
const BY_SUB_PATH = using({ volumeMounts: [{ name: 'db', mountPath: '/db', subPath: 'a' }] });
const restart = [{ kind: 'Deployment', name: 'app' }];
const closed = () => ({ schedule: `0 ${(new Date().getUTCHours() + 6) % 24} * * *`, duration: '1h' });

function restarted(t, reason) {
  return until(`Restarted is ${reason}`, async () => {
    const condition = conditionOf(await t.status('db'), 'Restarted');
    return condition?.reason === reason && { ...condition };
  });
}

async function change(t, value, more) {
  t.driver.set('k', { data: { a: value }, ...more });
  await t.requeue('db');
  await t.holds('db', 'a', value);
}

describe.concurrent('delivery', () => {
  test('restartConsumers restarts what cannot see a change, and refreshMounts annotates what can', async ({
    t,
    world,
  }) => {
    const specs = [
      ['Deployment', BY_ENV],
      ['StatefulSet', BY_SUB_PATH],
      ['DaemonSet', BY_FILE],
    ];
    const workloads = await Promise.all(
      specs.map(([kind, spec]) => world.apply(workload(t, kind, 'app', spec))),
    );
    const pods = await Promise.all(
      [BY_SUB_PATH, BY_FILE].map((spec, index) =>
        until('the Pod is made', () =>
          world.apply({ ...t.ref('Secret', `pod-${index}`), kind: 'Pod', spec }),
        ),
      ),
    );
    t.driver.set('k', { data: { a: '1' } });
    await t.synced(
      'db',
      fromDriver('k', { restart, delivery: { restartConsumers: true, refreshMounts: true } }),
    );
    await change(t, '2');
    await restarted(t, 'Restarted');
    expect(await Promise.all(workloads.map((object) => restartsOf(world, object)))).toEqual([1, 1, 0]);

    const revision = (await t.get('Secret', 'db')).metadata.annotations['freshet.dev/revision'];
    const stampsOf = async (pod) => Object.values((await world.get(pod)).metadata.annotations ?? {});
    await expect.poll(() => stampsOf(pods[1]), { timeout: 15_000 }).toEqual([revision]);
    expect(await stampsOf(pods[0])).toEqual([]);
  });

  test('a restart waits for its window, once for several changes, and goes ahead when it opens', async ({
    t,
    world,
  }) => {
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', { restart, delivery: { window: closed() } }));
    for (const value of ['2', '3']) await change(t, value);
    await t.settled();
    expect(await restarted(t, 'WaitingForWindow')).toMatchObject({ status: 'False' });
    expect(await restartsOf(world, app)).toBe(0);
    expect((await world.freshet(['status', 'db', '-n', t.namespace])).code).toBe(0);

    await t.synced(
      'db',
      fromDriver('k', { restart, delivery: { window: { schedule: '* * * * *', duration: '1m' } } }),
    );
    await restarted(t, 'Restarted');
    expect(await restartsOf(world, app)).toBe(1);
  });

  test('a restart does not wait past the expiry of what the pods hold, also after a second change', async ({
    t,
    world,
  }) => {
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    t.driver.set('k', { data: { a: '1' }, expiresAt: iso(Date.now() + 3_600_000) });
    await t.synced('db', fromDriver('k', { restart, delivery: { window: closed() } }));
    await change(t, '2', { expiresAt: iso(Date.now() + 9000) });
    await change(t, '3', { expiresAt: iso(Date.now() + 86_400_000) });
    await restarted(t, 'Restarted');
    expect(await restartsOf(world, app)).toBe(1);
  });

  test.for([
    [{ schedule: '0 25 * * *', duration: '1h' }, 'cron schedule'],
    [{ schedule: '0 0 20 * * 1-5', duration: '1h' }, 'cron schedule'],
    [{ schedule: '@daily', duration: '0s' }, 'at least 1s'],
    [{ schedule: '0 20 * * Mon-Fri', duration: '1d', timeZone: 'Berlin' }, 'IANA time zone'],
  ])('the window %j is refused', async ([window, message], { t, world }) => {
    const object = { ...t.ref('SecretSync', 'db'), spec: fromDriver('k', { delivery: { window } }) };
    await expect(world.kubectl(['create', '-f', '-'], JSON.stringify(object))).rejects.toThrow(message);
  });

  test('a window that never opens is reported at the first sync', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    const window = { schedule: '0 0 30 2 *', duration: '1h', timeZone: 'Europe/Berlin' };
    await t.synced('db', fromDriver('k', { delivery: { restartConsumers: true, window } }));
    expect((await restarted(t, 'RestartFailed')).message).toContain('never opens');
  });

  test('a missing workload is reported at the first sync, until it is made, and no restart is claimed', async ({
    t,
    world,
  }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', { restart }));
    await restarted(t, 'WorkloadNotFound');
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    await restarted(t, undefined);
    expect([await restartsOf(world, app), t.driver.reads.length]).toEqual([0, 1]);
  });

  test('a workload that is added after a change is neither restarted nor said to be, also by way of a typo', async ({
    t,
    world,
  }) => {
    const [, late] = await Promise.all(
      ['app', 'late'].map((name) => world.apply(workload(t, 'Deployment', name))),
    );
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', { restart }));
    await change(t, '2');
    await restarted(t, 'Restarted');
    for (const [name, reason] of [
      ['laet', 'WorkloadNotFound'],
      ['late', undefined],
    ]) {
      await t.synced('db', fromDriver('k', { restart: [...restart, { kind: 'Deployment', name }] }));
      await restarted(t, reason);
    }
    expect(await restartsOf(world, late)).toBe(0);
  });

  test('a closed window does not hide a missing workload', async ({ t }) => {
    await t.secret('db', { a: 'old' }, { annotations: { 'freshet.dev/allow-write': 'db' } });
    t.driver.set('k', { data: { a: 'new' } });
    const status = await t.synced('db', fromDriver('k', { restart, delivery: { window: closed() } }));
    expect(conditionOf(status, 'Restarted').reason).toBe('WorkloadNotFound');
  });

  test('a workload whose pods stay is RestartBlocked, until they are replaced', async ({ t, world }) => {
    const set = workload(t, 'StatefulSet', 'app');
    await world.apply({ ...set, spec: { ...set.spec, updateStrategy: { type: 'OnDelete' } } });
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', { restart: [{ kind: 'StatefulSet', name: 'app' }] }));
    await change(t, '2');
    expect((await restarted(t, 'RestartBlocked')).message).toMatch(/StatefulSet app .* OnDelete/);
    const status = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
    await world.kubectl([
      'patch',
      'statefulset/app',
      '-n',
      t.namespace,
      '--subresource=status',
      '-p',
      JSON.stringify({ status }),
    ]);
    await restarted(t, 'Restarted');
    expect(t.driver.reads).toHaveLength(2);
  });

  test('a first sync that changes an existing Secret restarts its workloads', async ({ t, world }) => {
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    await t.secret('source', { a: 'new' });
    for (const [name, a] of [
      ['same', 'new'],
      ['db', 'old'],
    ]) {
      await t.secret(name, { a }, { annotations: { 'freshet.dev/allow-write': name } });
      await t.synced(name, fromSecret('source', { restart }));
    }
    expect(await restartsOf(world, app)).toBe(1);
  });

  test('a value that a webhook rewrites changes once for each change at its source', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const rewrite = ({ object }) =>
      atob(object?.data?.a ?? '').startsWith('ref:')
        ? [{ op: 'replace', path: '/data/a', value: btoa(atob(object.data.a).slice(4)) }]
        : [];
    onTestFinished(await startAdmissionWebhook([t], () => undefined, rewrite));
    const app = await world.apply(workload(t, 'Deployment', 'app'));
    for (const [round, value] of ['one', 'two'].entries()) {
      t.driver.set('k', { data: { a: `ref:${value}` } });
      await (round === 0 ? t.sync('db', fromDriver('k', { restart })) : t.requeue('db'));
      await t.event('changed', 'db', round + 1);
      await t.requeue('db');
      await t.event('unchanged', 'db', round + 1);
      expect([await t.data('db'), await restartsOf(world, app)]).toEqual([{ a: value }, round]);
    }
  });

  test("status.sources has each backend's own version", async ({ t, world }) => {
    await t.useVault();
    const key = `secret/${t.namespace}/db`;
    for (const a of ['1', '2'])
      await world.vault.call('POST', `secret/data/${t.namespace}/db`, { data: { a } });
    const versions = { text: 'v7', number: 8, odd: { major: 1 } };
    for (const [name, version] of Object.entries(versions)) t.driver.set(name, { data: { a: '1' }, version });
    const sources = [
      { backend: 'vault', key },
      ...Object.keys(versions).map((name) => ({ backend: 'driver', key: name })),
    ];
    expect((await t.synced('db', { sources })).sources).toEqual([
      { key, version: '2' },
      { key: 'text', version: 'v7' },
      { key: 'number', version: '8' },
      { key: 'odd' },
    ]);
  });
});
