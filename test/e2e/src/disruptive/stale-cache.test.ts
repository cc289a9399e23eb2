/** Syncs that go by the watcher's cache, while no event of a Secret or a ClusterSecretBackend reaches that cache. */
import { bookkeepingOf, fieldManagerOf, readyOf } from '@freshet/api';
import { ApiProxy, isWatch } from '@freshet/harness/api-proxy';
import { fromDriver, NEVER, Tenant } from '@freshet/harness/tenant';
import { World } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const POLLED = ['quiet', 'rewritten', 'taken', 'labelled', 'disputed', 'deleted', 'edited'];
/** A frozen watch loses its events. A silent one does not end either, which gives it away. */
let watches = 'live';
let holdsNewObjects = true;
let world, proxy, t;

const value = (a) => ({ data: { a } });
const withToken = (name) => ({
  driver: { url: t.driver.url, auth: { token: { secretRef: { name, key: 'a' } } } },
});
const share = (namespaces) =>
  world.apply({
    apiVersion: 'freshet.dev/v1',
    kind: 'ClusterSecretBackend',
    metadata: { name: 'shared' },
    spec: { driver: { url: t.driver.url }, allow: [{ namespaces, keys: ['*'] }] },
  });
const watcherSees = async (name) => {
  await t.secret(name, { a: 'marker' });
  await until(`the watcher has seen ${name}`, () => proxy.received.includes(`"${name}"`));
};
const replaceByForeign = (name) => t.remove('Secret', name).then(() => t.secret(name, { a: 'theirs' }));

/** The next read gives a new value once `meanwhile` is done. Later reads fail, so they write nothing. */
function readsNewValueOnce(name, meanwhile) {
  t.driver.set(name, () => {
    t.driver.set(name, 404);
    return meanwhile().then(() => value('new'));
  });
  return t.driver.readsOf(name).length + 1;
}

beforeAll(async () => {
  world = await World.start();
  [proxy, t] = await Promise.all([ApiProxy.start(world), Tenant.create(world)]);
  proxy.intercept = (request, response) => {
    // These two have their first sync only when the cache has gone past their creation.
    if (holdsNewObjects && /secretsyncs\/(late|own-token)$/.test(request.url))
      return response.writeHead(503).end();
    if (isWatch(request) && /\/(secrets|clustersecretbackends)\?/.test(request.url)) {
      const [write, end] = [response.write.bind(response), response.end.bind(response)];
      response.write = (chunk) => watches !== 'live' || write(chunk);
      response.end = () => watches === 'silent' || end();
    }
    return false;
  };
  await Promise.all([share([t.namespace]), t.secret('token', { a: 'first' })]);
  await Promise.all(['token', 'own-token'].map((name) => t.backend(name, withToken(name))));
  await world.startServices(['all'], { KUBECONFIG: proxy.kubeconfig });

  for (const key of [...POLLED, 'requested', 'granted', 'login', 'early', 'late', 'own-token'])
    t.driver.set(key, value('old'));
  await Promise.all([
    ...POLLED.map((name) => t.synced(name, fromDriver(name, { refresh: { interval: '2s' } }))),
    t.synced('requested', fromDriver('requested', NEVER)),
    t.synced('granted', { sources: [{ clusterBackend: 'shared', key: 'granted' }], ...NEVER }),
    t.synced('login', { sources: [{ backend: 'token', key: 'login' }], ...NEVER }),
  ]);
  await t.sync('late', fromDriver('late'));
  await t.sync('own-token', { sources: [{ backend: 'own-token', key: 'own-token' }] });
  await watcherSees('last-event');
  watches = 'frozen';
  await Promise.all(['late', 'own-token'].map((name) => t.secret(name, { a: 'theirs' })));
  holdsNewObjects = false;
});

afterAll(async () => {
  await world.close();
  proxy.close();
  t.driver.close();
});

describe.concurrent('behind a frozen watch', () => {
  test('a poll that finds no change makes two API requests', async () => {
    const marks = [];
    t.driver.set('quiet', () => marks.push(proxy.requests.length) && value('old'));
    await until('it has polled twice', () => marks.length >= 2);
    const requests = proxy.requests.slice(marks[0], marks[1]).filter(({ url }) => url.includes('/quiet'));
    expect(requests.map(({ method, url }) => `${method} ${url.split(t.namespace)[1]}`)).toEqual([
      'PATCH /secretsyncs/quiet/status',
      'GET /secretsyncs/quiet',
    ]);
  });

  test("a poll does not overwrite another syncer's later write", async () => {
    const { labels, annotations, ownerReferences } = (await t.get('Secret', 'rewritten')).metadata;
    const later = {
      ...t.ref('Secret', 'rewritten', { labels, annotations, ownerReferences }),
      type: 'Opaque',
    };
    const nth = readsNewValueOnce('rewritten', () =>
      world.apply({ ...later, ...value(btoa('later')) }, fieldManagerOf('rewritten')),
    );
    await t.read('rewritten', nth + 1);
    expect(await t.data('rewritten')).toEqual({ a: 'later' });
  });

  test('a poll does not overwrite a target that has changed hands', async () => {
    readsNewValueOnce('taken', () => replaceByForeign('taken'));
    await t.reports('taken', 'TargetConflict');
    expect(await t.data('taken')).toEqual({ a: 'theirs' });
  });

  test("an edit of the target's labels costs a poll no second read", async () => {
    readsNewValueOnce('labelled', () => t.patch('Secret', 'labelled', { metadata: { labels: { a: 'b' } } }));
    await t.holds('labelled', 'a', 'new');
  });

  test('a request reads the target', async () => {
    await t.remove('Secret', 'requested');
    await t.requeue('requested');
    await t.holds('requested', 'a', 'old');
  });

  test('a retry does not take back a conflict that a request has found', async () => {
    await replaceByForeign('disputed');
    await t.requeue('disputed');
    let status = await t.reports('disputed', 'TargetConflict');
    // The watcher's own work may bring the first retry, and a timer brings the second.
    for (const nth of [1, 2]) {
      const { attempt } = bookkeepingOf(status);
      await until(
        `retry ${nth}`,
        async () => bookkeepingOf((status = await t.status('disputed'))).attempt > attempt,
      );
    }
    expect(readyOf(status).reason).toBe('TargetConflict');
  });

  test('a new object reads no backend if a foreign Secret was there before it', async () => {
    await t.secret('early', { a: 'theirs' });
    await t.fails('early', fromDriver('early'), 'TargetConflict');
    expect(t.driver.readsOf('early')).toEqual([]);
  });

  test.for([
    ['late', 1],
    ['own-token', 0],
  ])('the new object %s leaves alone a foreign Secret that came after it', async ([name, reads]) => {
    await t.reports(name, 'TargetConflict');
    expect(await t.data(name)).toEqual({ a: 'theirs' });
    expect(t.driver.readsOf(name)).toHaveLength(reads);
  });

  test('a request uses neither an old credential nor a withdrawn grant', async () => {
    for (const [index, token] of ['second', 'third'].entries()) {
      await t.secret('token', { a: token });
      await t.requeue('login');
      expect((await t.read('login', index + 2)).headers.authorization).toBe(`Bearer ${token}`);
    }

    await t.requeue('granted');
    await t.read('granted', 2);
    await share(['another']);
    await t.requeue('granted');
    await t.reports('granted', 'Forbidden');
    expect(t.driver.readsOf('granted')).toHaveLength(2);
  });
});

test('polls repair their targets once the watcher stops answering for a silent watch', async () => {
  watches = 'silent';
  await t.remove('Secret', 'deleted');
  await t.patch('Secret', 'edited', value(btoa('edited')));
  for (const name of ['deleted', 'edited']) await t.holds(name, 'a', 'old', 60_000);
});
