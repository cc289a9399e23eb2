import { nextSyncOf } from '@freshet/api';
import { publishWake, STREAMS } from '@freshet/bus';
import { SECRET_SYNCS } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { installKind } from '@freshet/harness/kinds';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { restartsOf, workload } from '@freshet/harness/workloads';
import { iso } from '@freshet/harness/world';

const FAR = Date.UTC(9000, 0);
const HOUR = 3_600_000;

/** Merges fields into the status, as whoever may write it could. */
async function forge(t, name, { internal, ...fields }) {
  const object = await t.get('SecretSync', name);
  const status = { ...object.status, ...fields, internal: { ...object.status.internal, ...internal } };
  await t.world.kube.replaceStatus(SECRET_SYNCS, object, status);
}

const publish = (world, subject, body) =>
  world.bus.jetstream.publish(subject, typeof body === 'string' ? body : JSON.stringify(body));

const drained = (world, stream, subjects_filter) =>
  until(`${subjects_filter} is drained`, async () => {
    return !(await world.bus.manager.streams.info(stream, { subjects_filter })).state.subjects;
  });

describe.concurrent('a forged status', () => {
  test('does not put the next read off', async ({ t }) => {
    const forgeries = {
      'far-plan': { nextSync: iso(FAR), internal: { planned: FAR } },
      'no-plan': { nextSync: undefined, internal: { planned: undefined } },
      'far-attempt': { internal: { attempt: FAR } },
      'no-time': { nextSync: '2027-01-01T00:00:00+99:99' },
      'no-cycle': { internal: { seen: { backends: '', secrets: '', target: '', ring: ['%/a/b'] } } },
      huge: { internal: { written: { name: 'x'.repeat(500_000), revision: 'r' }, backoffs: 1e300 } },
    };
    await Promise.all(
      Object.entries(forgeries).map(async ([name, forgery]) => {
        t.driver.set(name, { data: { a: '1' } });
        await t.synced(name, fromDriver(name));
        t.driver.set(name, { data: { a: '2' } });
        await forge(t, name, forgery);
        await t.holds(name, 'a', '2');
        await t.event('changed', name, 2);
      }),
    );
    await t.settled();
    for (const name of Object.keys(forgeries)) {
      expect(nextSyncOf(await t.reports(name, 'Synced'))).toBeLessThan(Date.now() + HOUR);
      expect(t.driver.readsOf(name)).toHaveLength(2);
    }
  });

  test('does not swallow requests', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    const future = { seq: Number.MAX_SAFE_INTEGER, time: FAR };
    await forge(t, 'db', { internal: { served: { ...future, fired: future } } });
    await t.settled();
    await t.requeue('db');
    expect(await t.read('k', 2)).toBeDefined();
  });

  test('does not make the next status unwritable, or keep the object overdue', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    await forge(t, 'db', { nextSync: iso(1000), expiresAt: '9999-12-31T23:59:59-23:59' });
    await until('nextSync is corrected', async () => nextSyncOf(await t.status('db')) > Date.now());
    expect(t.driver.reads).toHaveLength(1);
  });

  test('that fills the object to its limit is cleared away', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    await forge(t, 'db', { lastHandledRequeue: 'x'.repeat(1_500_000) });
    const ids = Array.from({ length: 64 }, (_, index) => String(index).padEnd(2000, '-'));
    t.driver.set('k', { data: { a: '1' }, ids });
    await t.requeue('db');
    await until('the status is written', async () => (await t.status('db')).ids);
    expect((await t.status('db')).lastHandledRequeue).toBeUndefined();
  });

  test("reaches no other Secret, workload or namespace's names", async ({ t, other, world }) => {
    for (const tenant of [t, other]) tenant.driver.set('k', { data: { a: '1' } });
    await other.synced('private-name', fromDriver('k'));
    await t.secret('bystander', { a: 'theirs' }, { annotations: { 'freshet.dev/allow-write': '*' } });
    await t.synced('neighbour', fromDriver('k'));
    const unlisted = await world.apply(workload(t, 'Deployment', 'app'));
    const { seen } = (await t.synced('db', fromDriver('k'))).internal;

    const forgeries = [
      { written: { name: 'bystander', revision: 'r' } },
      { written: { name: 'bystander', revision: 'r', mergedKeys: ['a'] } },
      { written: { name: 'neighbour', revision: 'r' } },
      { written: { name: `../../${other.namespace}/secrets/private-name`, revision: 'r' } },
      { owedRestart: { revision: 'r', at: 0, tries: 0 }, memos: { a: 'b' } },
      { seen: { ...seen, ring: [`${t.namespace}/db`, `${other.namespace}/private-name`] } },
    ];
    for (const internal of forgeries) {
      await forge(t, 'db', { observedGeneration: 0, internal });
      await until('it has synced', async () => (await t.status('db')).observedGeneration === 1);
      expect(JSON.stringify(await t.reports('db', 'Synced'))).not.toContain(other.namespace);
    }
    expect(await t.data('bystander')).toEqual({ a: 'theirs' });
    expect([t.events('changed', 'neighbour'), other.events('changed', 'private-name')].flat()).toHaveLength(
      2,
    );
    expect([await t.data('neighbour'), await other.data('private-name')]).toEqual([{ a: '1' }, { a: '1' }]);
    expect(await restartsOf(world, unlisted)).toBe(0);
  });
});

describe.concurrent('a forged message', () => {
  test('that is garbage is dropped, and stops nothing', async ({ t, world }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    const { namespace } = t;
    const bodies = [
      '{"torn',
      'null',
      { ring: ['\ud800/x', '../..', ''], notBefore: 'soon' },
      { uid: 'u', id: '1-1', at: Number.MAX_SAFE_INTEGER, request: { requestId: 'r' } },
      { requestId: 'x'.repeat(900_000), id: 'nothing' },
    ];
    const subjects = [
      'freshet.due',
      'freshet.timed',
      'freshet.timers.x',
      `freshet.schedule.secretsync.${namespace}.garbage`,
      `freshet.work.wake.${namespace}`,
      `freshet.work.rule.${namespace}`,
      `freshet.work.changed.secretsync.${namespace}.db`,
      `freshet.work.due.secretsync.${namespace}.%2F`,
    ];
    for (const body of bodies) {
      await Promise.all(subjects.map((subject) => publish(world, subject, body)));
      await drained(world, STREAMS.work.name, `freshet.work.*.secretsync.${namespace}.>`);
    }
    await drained(world, STREAMS.work.name, `freshet.work.*.${namespace}`);
    await t.settled();
    expect(t.driver.reads).toHaveLength(1);
    expect(world.running()).toHaveLength(5);
  });

  test('does not put a request off, or make up a cycle', async ({ t, other, world }) => {
    t.driver.set('k', { data: { a: '1' } });
    await other.synced('private-name', { sources: [{ secret: { name: 'nothing' }, optional: true }] });
    await t.synced('db', fromDriver('k', NEVER));
    const work = (lane, body) => publish(world, `freshet.work.${lane}.secretsync.${t.namespace}.db`, body);
    await work('changed', { ring: [`${t.namespace}/db`, `${other.namespace}/private-name`] });
    await work('requested', { notBefore: Number.MAX_SAFE_INTEGER });
    await t.event('unchanged', 'db');
    await publish(world, 'freshet.due', { requestId: 'r', namespace: t.namespace, name: 'db', at: iso(FAR) });
    await t.event('unchanged', 'db', 2);
    expect(t.events('failed', 'db')).toEqual([]);
  });

  test('does not deafen an object to wake-ups, or speak to the broker', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const resource = { apiVersion: 'forgeries.example.org/v1', kind: 'Sleeper' };
    await installKind(world, resource);
    const { namespace } = t;
    const object = await world.apply({ ...resource, metadata: { namespace, name: 'one' } });
    const rule = await world.apply({
      apiVersion: 'freshet.dev/v1',
      kind: 'RequeueRule',
      metadata: { name: namespace },
      spec: { resource, annotation: 'example.org/wake' },
    });
    onTestFinished(() => world.remove(rule));
    const wake = async (more) => {
      const body = { rule: namespace, namespace, name: 'one', uid: object.metadata.uid, ...more };
      const seq = await publishWake(world.bus, body);
      const isStored = () => world.bus.manager.streams.getMessage(STREAMS.work.name, { seq });
      await until('it is handled', () =>
        isStored().then(
          () => false,
          () => true,
        ),
      );
      return (await world.get(object)).metadata.annotations;
    };

    expect(await wake({ secretVersion: '9'.repeat(18) })).toBeUndefined();
    expect(await wake({ uid: 'of-another-object' })).toBeUndefined();
    expect(
      await wake({ name: `x 0\r\n\r\nPUB freshet.events.${namespace} 2\r\n{}\r\nPUB x` }),
    ).toBeUndefined();
    expect(world.events.filter(({ subject }) => subject === `freshet.events.${namespace}`)).toEqual([]);
    expect(await wake({ secretVersion: object.metadata.resourceVersion, notBefore: FAR })).toHaveProperty([
      'example.org/wake',
    ]);
  });

  test('in Redis neither stays nor holds up the timers', async ({ t, world, onTestFinished }) => {
    const connection = new Redis(world.servers.redis.url);
    const queue = new Queue('timers', { connection, prefix: 'freshet' });
    onTestFinished(() => connection.disconnect());
    const object = { namespace: t.namespace, name: 'db' };
    const timers = [
      {},
      { kind: 'request', at: 0 },
      { kind: 'sync', at: 0, uid: 'u', object: { ...object, name: 'db 0\r\n' } },
      // More than the two schedulers have workers.
      ...Array.from({ length: 70 }, () => ({ kind: 'sync', at: FAR, uid: 'u', object })),
    ];
    const opts = { attempts: 1000, backoff: 1000, removeOnComplete: true };
    const jobs = await queue.addBulk(timers.map((data) => ({ name: 'sync', data, opts })));
    const left = async () => (await Promise.all(jobs.map(({ id }) => queue.getJob(id)))).filter(Boolean);
    await until('they are dropped', async () => (await left()).length === 0);
    expect(world.running(['scheduler'])).toHaveLength(2);
  });
});
