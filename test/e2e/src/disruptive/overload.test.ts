import { disruptiveTest } from '@freshet/harness/fixtures';
import { fromDriver, fromVault, NEVER } from '@freshet/harness/tenant';
import { until } from '@freshet/sandbox';
import { expect } from 'vitest';

const test = disruptiveTest();

const VALUE = { data: { a: '1' } };
const MiB = 1024 * 1024;
const numbered = (count, stem = 'k') => Array.from({ length: count }, (_, index) => `${stem}${index}`);

async function inBatches(items, act) {
  for (let from = 0; from < items.length; from += 50)
    await Promise.all(items.slice(from, from + 50).map(act));
}

test('200 objects on a hung backend delay no other, and are each read once when it answers', async ({
  t,
  world,
}) => {
  const [, , syncer] = await world.startServices();
  await t.backend('hung', { driver: { url: t.driver.url }, limits: { concurrency: 8, timeout: '2m' } });
  let [open, peak, answer] = [0, 0, () => {}];
  const answered = new Promise((resolve) => (answer = resolve));
  t.driver.set('hung', async () => {
    peak = Math.max(peak, ++open);
    await answered;
    open--;
    return VALUE;
  });
  const names = numbered(200);
  await inBatches(names, (name) => t.sync(name, { sources: [{ backend: 'hung', key: 'hung' }], ...NEVER }));
  await until(
    'the rest are given back',
    async () => (await world.metric('freshet_work_deferred_total')) > 176,
  );

  t.driver.set('sound', VALUE);
  await t.synced('sound', fromDriver('sound'));
  expect(t.driver.readsOf('hung')).toHaveLength(8);

  answer();
  await until('all are synced', () => names.every((name) => t.events('changed', name).length > 0), 60_000);
  expect([t.driver.readsOf('hung').length, peak]).toEqual([200, 8]);
  expect(syncer.program.log).not.toContain('"level":"error"');
});

test('a withdrawn grant, a deletion and a suspension take effect on work that waits', async ({
  t,
  world,
}) => {
  await world.startServices();
  const share = (keys) =>
    world.apply({
      apiVersion: 'freshet.dev/v1',
      kind: 'ClusterSecretBackend',
      metadata: { name: t.namespace },
      spec: {
        driver: { url: t.driver.url },
        limits: { concurrency: 1, timeout: '2m' },
        allow: [{ namespaces: [t.namespace], keys }],
      },
    });
  const reading = (key) => ({
    sources: [{ clusterBackend: t.namespace, key }],
    target: { mode: 'Orphan' },
  });
  const names = ['withdrawn', 'deleted', 'suspended'];
  for (const key of [...names, 'slow']) t.driver.set(key, VALUE);
  await share(['*']);
  const answer = t.driver.hold('slow');
  await t.sync('slow', reading('slow'));
  await t.read('slow', 1);
  for (const name of names) await t.sync(name, reading(name));

  await t.remove('SecretSync', 'deleted');
  await t.patch('SecretSync', 'suspended', { spec: { suspend: true } });
  await t.reports('suspended', 'Suspended');
  await share(['slow', 'deleted', 'suspended']);
  await t.reports('withdrawn', 'Forbidden');
  answer();
  await t.settled();
  expect(t.driver.reads.filter(({ key }) => key !== 'slow')).toEqual([]);
});

test('a sound backend is not read for a sync that must wait for another, or fail on it', async ({
  t,
  other,
  world,
}) => {
  await world.startServices();
  await t.backend('second', {
    driver: { url: other.driver.url },
    limits: { concurrency: 1, timeout: '2m' },
  });
  const second = { backend: 'second', key: 'k' };
  let answer;
  other.driver.set('k', () => new Promise((resolve) => (answer = resolve)));
  for (const key of ['k', 'own']) t.driver.set(key, VALUE);
  await t.sync('hung', { sources: [second] });
  await other.read('k', 1);
  for (const name of ['mixed', 'edited'])
    await t.sync(name, { sources: [{ backend: 'driver', key: 'k' }, second] });

  await t.synced('edited', fromDriver('own'));
  answer({ status: 429, headers: { 'retry-after': '600' } });
  await t.reports('mixed', 'BackendUnavailable');
  expect(t.driver.readsOf('k')).toEqual([]);
});

test('replies past the limits are refused by a syncer with a small heap, which goes on working', async ({
  t,
  world,
}) => {
  await world.startServices(['watcher']);
  const [syncer] = await world.startServices(['syncer'], { NODE_OPTIONS: '--max-old-space-size=128' });
  const reply = (bytes) => JSON.stringify({ data: { a: 'x'.repeat(bytes) } });
  const large = reply(7 * MiB);
  t.driver.set('huge', reply(64 * MiB));
  for (const key of numbered(64)) t.driver.set(key, large);
  const everyKey = Object.fromEntries(numbered(256).map((key) => [key, 'a']));

  const refusalOf = async (name, spec) => {
    await t.sync(name, spec);
    return (await t.reports(name, 'TooLarge', 90_000)).conditions[0].message;
  };
  const messages = await Promise.all([
    refusalOf('reply', fromDriver('huge')),
    refusalOf('sources', { sources: numbered(64).map((key) => ({ backend: 'driver', key })) }),
    refusalOf('select', { sources: [{ backend: 'driver', key: 'k0', select: everyKey }] }),
    ...numbered(4, 'secret').map((name) => refusalOf(name, fromDriver('k0'))),
  ]);
  expect(messages.slice(0, 4).map((message) => /over (the )?(\d+) MiB/.exec(message)[2])).toEqual([
    '8',
    '16',
    '16',
    '1',
  ]);
  expect(t.driver.readsOf('k63')).toEqual([]);
  t.driver.set('small', VALUE);
  await t.synced('small', fromDriver('small'));
  expect(syncer.program.running).toBe(true);
});

test('while Vault is sealed the Secret stays, and it is renewed unaided once Vault is unsealed', async ({
  t,
  world,
}) => {
  const services = await world.startServices();
  const { call, program } = world.vault;
  const put = (password) => call('POST', 'secret/data/db', { data: { password } });
  await put('first');
  await t.useVault();
  await t.synced('db', { ...fromVault('secret/db'), ...NEVER });
  await put('second');

  await call('PUT', 'sys/seal');
  await t.requeue('db');
  await t.reports('db', 'BackendUnavailable');
  expect(await t.data('db')).toEqual({ password: 'first' });
  for (const { url } of services) expect((await fetch(`${url}/readyz`)).status).toBe(200);

  await call('PUT', 'sys/unseal', { key: /Unseal Key: (\S+)/.exec(program.log)[1] });
  await t.holds('db', 'password', 'second', 30_000);
});
