import { randomUUID } from 'node:crypto';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver, NEVER } from '@freshet/harness/tenant';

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
