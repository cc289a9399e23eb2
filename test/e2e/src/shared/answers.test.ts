import { randomUUID } from 'node:crypto';
import { connect } from '@freshet/client';
import { SECRET_SYNCS } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest } from '@freshet/harness/fixtures';
import { fromDriver, NEVER } from '@freshet/harness/tenant';

const test = sharedTest.extend({
  async client({ world }, use) {
    const client = await connect(world.servers.nats.url);
    await use(client);
    await client.close();
  },
});

const because = (reason) => ({ requestId: randomUUID(), reason, requester: 'on-call' });

/** Resolves with the data of the request's `matched` event. */
async function requeue(t, request) {
  await t.requeue('db', request);
  const isMatch = ({ data }) => data.requestId === request.requestId;
  return (await until('the request is matched', () => t.world.events.find(isMatch))).data;
}

const recorded = (t, message) =>
  until(`a Kubernetes Event says ${message}`, async () => {
    const { items } = await t.world.kube.call('GET', `/api/v1/namespaces/${t.namespace}/events`);
    return items.some((event) => event.message === message);
  });

describe.concurrent('a read that lags', () => {
  test('is repeated until it gives the version, and only then answers the request', async ({ t, world }) => {
    t.driver.set('k', { data: { a: 'old' }, version: '9' });
    t.driver.set('lease', { data: { user: 'u' }, issued: true });
    const sources = ['k', 'lease'].flatMap((key) => fromDriver(key).sources);
    await t.synced('db', { sources, ...NEVER });
    const request = because('rotated');
    const { objects } = await requeue(t, { ...request, name: undefined, id: 'k', version: '10' });
    const { data } = await t.event('unchanged', 'db');
    expect(data.message).toContain('no read has given version "10"');
    expect(data).not.toHaveProperty('served');

    t.driver.set('k', { data: { a: 'new' }, version: '10' });
    const answer = (await t.event('changed', 'db', 2)).data;
    expect(answer).toMatchObject({ served: objects[0].ticket, message: 'Secret db is up to date' });
    expect(answer.requests).toEqual([request]);
    expect(answer).not.toHaveProperty('nextSync');
    expect(t.driver.readsOf('lease')).toHaveLength(1);
    expect(await world.metric('freshet_lagging_syncs_total', 'repeated')).toBeGreaterThanOrEqual(1);
  });

  test('is repeated for an expected change', async ({ t }) => {
    t.driver.set('k', { data: { a: 'old' } });
    await t.synced('db', fromDriver('k', NEVER));
    await t.requeue('db', { expectChange: true });
    await t.event('unchanged', 'db');
    t.driver.set('k', { data: { a: 'new' } });
    expect((await t.event('changed', 'db', 2)).data).not.toHaveProperty('nextSync');
  });

  test.for([{ version: '8' }, { expectChange: true }])(
    'keeps a wait for %o going when another request is answered, and does not blame that one',
    async (expectation, { t, client }) => {
      t.driver.set('k', { data: { a: 'old' }, version: '7' });
      await t.synced('db', fromDriver('k', NEVER));
      const [target, request] = [{ namespace: t.namespace, name: 'db' }, because('rotated')];
      const waiting = client.requeueAndWait({ ...target, ...request, ...expectation });
      await t.event('unchanged', 'db');
      expect((await client.requeueAndWait({ ...target, ...because('to be sure') })).outcome).toBe('synced');

      t.driver.set('k', { data: { a: 'new' }, version: '8' });
      expect((await waiting).objects).toMatchObject([{ result: 'changed', requests: [request] }]);
      await recorded(t, 'Secret db changed: "a". Requested by "on-call": "rotated"');
    },
  );

  test('holds up no other request, and fails its own once the time is up', async ({ t, world, client }) => {
    t.driver.set('k', { data: { a: 'old' }, version: '7' });
    await t.synced('db', fromDriver('k', NEVER));
    const target = { namespace: t.namespace, name: 'db' };
    const waiting = client.requeueAndWait({ ...target, ...because('a typo'), version: '80' });
    await t.event('unchanged', 'db');
    const { outcome, objects } = await client.requeueAndWait({ ...target, ...because('to be sure') });
    expect(outcome).toBe('synced');
    const ticket = objects[0].served;

    // The status alone holds the wait, so the test can make it old.
    await until('the status is backdated', async () => {
      const object = await t.get('SecretSync', 'db');
      const { requests, served } = object.status.internal;
      requests[0].expects.unmetSince -= 3_600_000;
      return served.seq === ticket && world.kube.replaceStatus(SECRET_SYNCS, object, object.status);
    });
    const { data } = await t.event('failed', 'db');
    expect(data).toMatchObject({
      reason: 'VersionNotSeen',
      served: ticket,
      requests: [{ reason: 'a typo' }],
    });
    expect(await waiting).toMatchObject({ outcome: 'failed', objects: [{ reason: 'VersionNotSeen' }] });
    expect(data).not.toHaveProperty('nextSync');
    await recorded(t, `${data.message}. Requested by "on-call": "a typo"`);
  });
});

describe.concurrent('the reason of a request', () => {
  test('is in the events of the sync that it caused, and of no other', async ({ t }) => {
    t.driver.set('k', { data: { a: 'old' } });
    await t.synced('db', fromDriver('k', NEVER));
    const [leak, check] = [because('leaked in a paste'), because('to be sure')];
    t.driver.set('k', { data: { a: 'new' } });
    expect(await requeue(t, leak)).toMatchObject(leak);
    expect((await t.event('changed', 'db', 2)).data.requests).toEqual([leak]);
    await requeue(t, check);
    expect((await t.event('unchanged', 'db')).data.requests).toEqual([check]);
    expect(t.events('changed', 'db')[0].data).not.toHaveProperty('requests');
    await recorded(t, 'Secret db changed: "a". Requested by "on-call": "leaked in a paste"');
    await recorded(t, 'Secret db is unchanged. Requested by "on-call": "to be sure"');
  });

  test('is kept when requests collapse, and not repeated once it is answered', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    const [running, ...collapsed] = ['first', 'second', 'third', 'fourth'].map(because);
    const release = t.driver.hold('k');
    await requeue(t, running);
    await t.read('k', 2);
    for (const request of collapsed) await requeue(t, request);
    release();
    await t.event('unchanged', 'db', 2);
    expect(t.events('unchanged', 'db').map(({ data }) => data.requests)).toEqual([[running], collapsed]);
  });

  test('outlasts a suspension and a failed read', async ({ t }) => {
    t.driver.set('k', { data: { a: 'old' } });
    await t.synced('db', fromDriver('k', NEVER));
    await t.patch('SecretSync', 'db', { spec: { suspend: true } });
    await t.reports('db', 'Suspended');
    const request = because('rotated');
    await requeue(t, request);
    expect((await t.event('skipped', 'db')).data.requests).toEqual([request]);
    t.driver.set('k', 500);
    await t.patch('SecretSync', 'db', { spec: { suspend: false } });
    expect((await t.event('failed', 'db')).data.requests).toEqual([request]);
    t.driver.set('k', { data: { a: 'new' } });
    expect((await t.event('changed', 'db', 2)).data).toMatchObject({ trigger: 'retry', requests: [request] });
    expect((await t.reports('db', 'Synced')).internal).not.toHaveProperty('requests');
  });
});
