import { readyOf } from '@freshet/api';
import { startAdmissionWebhook } from '@freshet/harness/admission';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { startGateway } from '@freshet/harness/gateway';
import { fromDriver } from '@freshet/harness/tenant';
import { iso } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';

const HOUR = 3_600_000;
const generated = (more = {}, generate = {}) => ({
  sources: [{ generate: { password: { length: 32 }, ...generate }, as: 'password' }],
  ...more,
});
const HIDDEN = { target: { template: { url: 'db://{{ .password }}@host' } } };

function issuing(t) {
  const count = () => t.driver.readsOf('lease').length;
  t.driver.set('lease', () => ({
    data: { user: `user-${count()}` },
    issued: true,
    ids: [t.namespace],
    expiresAt: iso(Date.now() + HOUR),
  }));
  t.driver.set('config', { data: { host: 'a' } });
  return count;
}

describe.concurrent('an issued value', () => {
  test('is kept through all that does not concern it, and issued on request', async ({ t, world }) => {
    const issued = issuing(t);
    const sources = ['lease', 'config'].flatMap((key) => fromDriver(key).sources);
    await t.synced('db', { sources });

    await t.remove('Secret', 'db');
    await t.holds('db', 'user', 'user-1');
    await t.synced('db', { sources: sources.toReversed(), suspend: false, target: { labels: { a: 'b' } } });
    t.driver.set('config', 500);
    await world.requeue({ namespace: t.namespace, id: 'config' });
    await t.reports('db', 'BackendUnavailable');
    t.driver.set('config', { data: { host: 'b' } });
    await t.holds('db', 'host', 'b');
    expect(issued()).toBe(1);

    await world.requeue({ id: t.namespace });
    await t.holds('db', 'user', 'user-2');
    await t.annotate('SecretSync', 'db', { 'freshet.dev/requeue': 'now' });
    await t.holds('db', 'user', 'user-3');
    await t.settled();
    expect(issued()).toBe(3);
  });

  test("a backend's allow, limits and defaultInterval read nothing, and a withdrawn grant takes effect", async ({
    t,
    world,
  }) => {
    const issued = issuing(t);
    const share = (keys, more = {}) =>
      world.apply({
        apiVersion: 'freshet.dev/v1',
        kind: 'ClusterSecretBackend',
        metadata: { name: t.namespace },
        spec: { driver: { url: t.driver.url }, allow: [{ namespaces: [t.namespace], keys }], ...more },
      });
    await share(['lease', 'config']);
    const { lastSync } = await t.synced('db', {
      sources: ['lease', 'config'].map((key) => ({ clusterBackend: t.namespace, key })),
    });

    await share(['*'], { limits: { concurrency: 3 }, defaultInterval: '10m' });
    const isPlannedAnew = async () =>
      Date.parse((await t.status('db')).nextSync) <= Date.parse(lastSync) + 600_000;
    await until('the poll is planned anew', isPlannedAnew);
    await t.settled();
    expect(t.driver.reads).toHaveLength(2);

    await share(['config']);
    await t.reports('db', 'Forbidden');
    await share(['*']);
    await t.reports('db', 'Synced');
    expect(issued()).toBe(1);
  });

  test('is issued once while every write of a Secret is refused', async ({ t, onTestFinished }) => {
    const issued = issuing(t);
    let refusal = { code: 403 };
    onTestFinished(await startAdmissionWebhook([t], () => refusal));
    await t.fails('db', fromDriver('lease'), 'Forbidden');
    await t.event('failed', 'db', 3);
    refusal = undefined;
    await t.holds('db', 'user', 'user-1', 40_000);
    expect(issued()).toBe(1);
  });

  test('is issued once where dry runs pass and writes do not, whichever syncer tries', async ({
    t,
    onTestFinished,
  }) => {
    const issued = issuing(t);
    onTestFinished(await startAdmissionWebhook([t], ({ dryRun }) => (dryRun ? undefined : { code: 403 })));
    for (let edits = 1; edits <= 6; edits++)
      await t.fails('db', fromDriver('lease', { ids: [`${edits}`] }), 'Forbidden');
    expect(issued()).toBe(1);
  });

  test("is not issued again for another source's request during its first read", async ({ t, world }) => {
    const issued = issuing(t);
    const answer = t.driver.hold('config');
    await t.sync('db', { sources: ['lease', 'config'].flatMap((key) => fromDriver(key).sources) });
    await t.read('config', 1);
    await world.requeue({ namespace: t.namespace, id: 'config', requestId: t.namespace });
    await until('it is matched', () => world.events.some(({ data }) => data.requestId === t.namespace));
    answer();
    await t.event('unchanged', 'db');
    expect(issued()).toBe(1);
  });

  test('that nearly fills a Secret is kept, and a larger one is said not to be', async ({ t }) => {
    const binary = (bytes) => Buffer.alloc(bytes, 7).toString('base64');
    t.driver.set('large', { binaryData: { a: binary(900_000) }, issued: true });
    t.driver.set('larger', { data: { a: '1' }, binaryData: { b: binary(1_100_000) }, issued: true });
    expect(readyOf(await t.synced('large', fromDriver('large'))).message).toMatch(/up to date$/);
    const sources = [{ backend: 'driver', key: 'larger', select: { a: 'a' } }];
    expect(readyOf(await t.synced('larger', { sources })).message).toMatch(/too large to be kept/);
  });
});

describe.concurrent('a generated value', () => {
  test('is replaced only by rotate, which a gateway token needs a right for', async ({
    t,
    world,
    onTestFinished,
  }) => {
    await t.synced('db', generated());
    const { password } = await t.data('db');
    await t.requeue('db');
    await t.event('unchanged', 'db');
    await t.remove('Secret', 'db');
    await t.holds('db', 'password', password);

    const tokens = [{ token: 'rotating', namespaces: [t.namespace], rotate: true }];
    const post = await startGateway(world, onTestFinished, {
      FRESHET_GATEWAY_TOKENS: JSON.stringify(tokens),
    });
    const request = { namespace: t.namespace, name: 'db', rotate: true };
    expect((await post('/v1/requeue', request)).status).toBe(403);
    expect((await post('/v1/requeue', request, { authorization: 'Bearer rotating' })).status).toBe(202);
    await t.event('changed', 'db', 3);
    const second = (await t.data('db')).password;
    expect(await t.data('db.freshet-kept')).toMatchObject({
      'generated.password': second,
      'previous.password': password,
    });

    expect((await world.freshet(['requeue', 'db', '-n', t.namespace, '--rotate', '--wait'])).stdout).toMatch(
      /changed/,
    );
  });

  test('is replaced at rotateEvery', async ({ t }) => {
    await t.synced('db', generated({}, { rotateEvery: '2s' }));
    expect((await t.event('changed', 'db', 2)).data.trigger).toBe('schedule');
  });

  test('is taken from a Secret that is taken over', async ({ t }) => {
    await t.secret('db', { password: 'in use' }, { annotations: { 'freshet.dev/allow-write': 'db' } });
    await t.synced('db', generated(HIDDEN));
    expect((await t.data('db')).url).toBe('db://in use@host');
  });

  test('that is lost and hidden fails until someone asks for a new one', async ({ t }) => {
    await t.synced('db', generated(HIDDEN));
    const before = await t.data('db');
    await t.remove('Secret', 'db.freshet-kept');
    await t.requeue('db');
    expect(readyOf(await t.reports('db', 'SourceNotFound')).message).toMatch(/--rotate/);
    expect(await t.data('db')).toEqual(before);
    await t.requeue('db', { rotate: true });
    await t.reports('db', 'Synced');
    expect(await t.data('db')).not.toEqual(before);
  });
});
