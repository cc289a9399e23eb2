import { SECRET_SYNCS } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { iso } from '@freshet/harness/world';

const HOUR = 3_600_000;
const hoursToNext = ({ lastSync, nextSync }) => (Date.parse(nextSync) - Date.parse(lastSync)) / HOUR;
const BUSY_FOR_AN_HOUR = { status: 429, headers: { 'retry-after': '3600' } };

describe.concurrent('scheduling', () => {
  test("the interval is the object's, else the backend's, else an hour", async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.backend('daily', { driver: { url: t.driver.url }, defaultInterval: '1d' });
    const daily = { sources: [{ backend: 'daily', key: 'k' }] };
    for (const [name, spec, hours] of [
      ['plain', fromDriver('k'), 1],
      ['backend', daily, 24],
      ['own', { ...daily, refresh: { interval: '7d' } }, 168],
    ]) {
      const share = hoursToNext(await t.synced(name, spec)) / hours;
      expect(share).toBeGreaterThanOrEqual(0.9);
      expect(share).toBeLessThanOrEqual(1);
    }
    for (const [name, interval] of Object.entries({ word: 'never', text: '0', number: 0, unit: '0s' })) {
      expect((await t.synced(name, fromDriver('k', { refresh: { interval } }))).nextSync).toBeUndefined();
    }
  });

  test('a schedule takes the place of the default interval, and its missed times cause one read', async ({
    t,
    world,
  }) => {
    t.driver.set('k', { data: { a: '1' } });
    const refresh = { schedule: '0 0 1 1 *', timeZone: 'Asia/Tokyo' };
    const { nextSync, internal } = await t.synced('db', fromDriver('k', { refresh }));
    expect(nextSync).toMatch(/-12-31T15:00:00.000Z$/);

    const planned = Date.UTC(2020, 11, 31, 15);
    const status = { nextSync: iso(planned), internal: { ...internal, attempt: planned - HOUR, planned } };
    const object = await t.get('SecretSync', 'db');
    await world.kube.replaceStatus(SECRET_SYNCS, object, { ...object.status, ...status });
    expect((await t.event('unchanged', 'db')).data).toMatchObject({ trigger: 'schedule', nextSync });
    await t.settled();
    expect(t.driver.reads).toHaveLength(2);
  });

  test('a schedule that never comes is reported before anything is read', async ({ t }) => {
    const message = await t.fails(
      'db',
      fromDriver('k', { refresh: { schedule: '0 0 30 2 *' } }),
      'InvalidData',
    );
    expect(message).toContain('refresh.schedule "0 0 30 2 *" never comes');
    expect(t.driver.reads).toEqual([]);
  });

  test('polls come on schedule, and make no Kubernetes Events', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', { refresh: { interval: '1s' } }));
    await t.event('unchanged', 'db', 3);
    const syncs = [...t.events('changed', 'db'), ...t.events('unchanged', 'db')].map(({ data }) => data);
    for (const [index, { lastSync, trigger }] of syncs.slice(1).entries()) {
      expect(trigger).toBe('schedule');
      expect(lastSync >= syncs[index].nextSync).toBe(true);
    }
    expect(await t.kubernetesEvents()).toEqual(['Normal Changed']);
  });

  test("the backend's refreshAt is kept to, and backed off from once it is past", async ({ t }) => {
    let refreshAt;
    t.driver.set('k', () => ({ data: { a: '1' }, refreshAt: (refreshAt ??= iso(Date.now() + 2500)) }));
    await t.sync('db', fromDriver('k', NEVER));
    expect((await t.event('changed', 'db')).data.nextSync).toBe(refreshAt);
    expect((await t.read('k', 2)).at).toBeGreaterThanOrEqual(Date.parse(refreshAt));
    expect(hoursToNext((await t.event('unchanged', 'db', 3)).data) * HOUR).toBeGreaterThanOrEqual(3600);
  });

  test('failures back off, also without an interval, and make one Kubernetes Event', async ({ t }) => {
    t.driver.set('k', 503);
    await t.sync('db', fromDriver('k', NEVER));
    const { at } = await t.read('k', 3);
    expect(at - t.driver.reads[1].at).toBeGreaterThanOrEqual(1800);
    expect(await t.kubernetesEvents()).toEqual(['Warning BackendUnavailable']);
    t.driver.set('k', { data: { a: '1' } });
    expect((await t.reports('db', 'Synced')).nextSync).toBeUndefined();
  });

  test('a backend that is fixed, or its credentials, ends the wait', async ({ t }) => {
    const auth = { token: { secretRef: { name: 'login', key: 'token' } } };
    t.driver.set('k', BUSY_FOR_AN_HOUR);
    await t.fails('db', { sources: [{ backend: 'late', key: 'k' }] }, 'BackendNotFound');
    await t.secret('login', { token: 'first' });
    await t.backend('late', { driver: { url: t.driver.url, auth } });
    const { nextSync } = await t.reports('db', 'BackendUnavailable');
    expect(Date.parse(nextSync)).toBeGreaterThan(Date.now() + HOUR * 0.9);

    await t.backend('late', { driver: { url: `${t.driver.url}/v2`, auth } });
    expect((await t.read('k', 2)).headers.authorization).toBe('Bearer first');
    t.driver.set('k', { data: { a: '1' } });
    await t.secret('login', { token: 'second' });
    expect((await t.event('changed', 'db')).data.trigger).toBe('credentials');

    await t.secret('login', { token: 'third' });
    await t.settled();
    expect(t.driver.reads.map(({ headers }) => headers.authorization.slice(7))).toEqual([
      'first',
      'first',
      'second',
    ]);
  });

  test('a suspended object reads nothing until it resumes', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k'));
    await t.fails('db', fromDriver('k', { suspend: true }), 'Suspended');
    await t.requeue('db');
    await t.annotate('SecretSync', 'db', { 'freshet.dev/requeue': 'now' });
    await t.remove('Secret', 'db');
    await t.settled();
    expect(t.driver.reads).toHaveLength(1);
    expect((await t.synced('db', fromDriver('k'))).lastHandledRequeue).toBe('now');
    expect(await t.data('db')).toEqual({ a: '1' });
  });

  test('the requeue annotation causes one read, and other metadata none', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k'));
    await t.annotate('SecretSync', 'db', { 'freshet.dev/requeue': 'token-1' });
    await until('the token is echoed', async () => (await t.status('db')).lastHandledRequeue === 'token-1');
    await t.patch('SecretSync', 'db', {
      metadata: { labels: { a: 'b' }, annotations: { 'freshet.dev/requeue': null, c: 'd' } },
    });
    await t.patch('SecretBackend', 'driver', { metadata: { labels: { a: 'b' } } });
    await t.settled();
    expect(t.driver.reads).toHaveLength(2);
  });

  test('the requeue-at annotation causes one read, at its time', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k', NEVER));
    const askFor = (time) => t.annotate('SecretSync', 'db', { 'freshet.dev/requeue-at': time });
    const later = iso(Date.now() + HOUR);
    await askFor(later);
    await until('nextSync follows', async () => (await t.status('db')).nextSync === later);

    const soon = Date.now() + 2000;
    await askFor(iso(soon));
    expect((await t.read('k', 2)).at).toBeGreaterThanOrEqual(soon);
    await askFor('tomorrow');
    await until('it is rejected', () =>
      t.world.events.some(({ data }) => data.message?.includes(`${t.namespace}/db: "tomorrow"`)),
    );
    await t.settled();
    expect((await t.reports('db', 'Synced')).nextSync).toBeUndefined();
    expect(t.driver.reads).toHaveLength(2);
  });

  test('labels edited during a read cost no second read', async ({ t }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('db', fromDriver('k'));
    t.driver.set('k', { data: { a: '2' } });
    const release = t.driver.hold('k');
    await t.requeue('db');
    await t.read('k', 2);
    for (const kind of ['SecretSync', 'Secret'])
      await t.patch(kind, 'db', { metadata: { labels: { a: 'b' } } });
    release();
    await t.holds('db', 'a', '2');
    await t.settled();
    expect(t.driver.reads).toHaveLength(2);
  });
});
