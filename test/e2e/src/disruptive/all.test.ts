import { until } from '@freshet/sandbox';
import { expect } from 'vitest';
import { disruptiveTest } from '@freshet/harness/fixtures';
import { fromDriver, fromSecret, NEVER } from '@freshet/harness/tenant';
import { CORE, iso } from '@freshet/harness/world';

const test = disruptiveTest();

const linesOf = async ({ url }, path) => (await (await fetch(`${url}/${path}`)).text()).trim().split('\n');
const duplicatesIn = (items) => items.filter((item, index) => items.indexOf(item) !== index);

/** Rotates `db` by a request, and then by a timed request. */
async function expectRequestsServed(t, value) {
  t.driver.set('k', { data: { a: value } });
  await t.requeue('db');
  await t.holds('db', 'a', value);

  t.driver.set('k', { data: { a: `${value}, later` } });
  const at = Date.now() + 500;
  await t.requeue('db', { at: iso(at) });
  await t.holds('db', 'a', `${value}, later`);
  expect(t.driver.readsOf('k').at(-1).at).toBeGreaterThanOrEqual(at);
}

test('one process does the work of three, with one set of probes and metrics', async ({ t, world }) => {
  const [all] = await world.startServices(['all']);
  t.driver.set('k', { data: { a: 'first' } });
  await t.synced('db', fromDriver('k', NEVER));
  await expectRequestsServed(t, 'second');
  expect(t.driver.readsOf('k')).toHaveLength(3);

  const checks = await linesOf(all, 'readyz');
  expect(checks).toEqual(
    expect.arrayContaining(['[+] watcher/lease', '[+] scheduler/redis', '[+] syncer/work']),
  );
  const metrics = (await linesOf(all, 'metrics')).filter(Boolean);
  const withoutValue = (line) => (line.startsWith('#') ? line : line.replace(/ \S+$/, ''));
  expect(duplicatesIn([...checks, ...metrics.map(withoutValue)])).toEqual([]);
  for (const service of CORE)
    expect(await world.metric('freshet_build_info', `component="${service}"`)).toBe(1);
  await expect.poll(() => world.metric('freshet_syncs_total', 'result="changed"')).toBe(3);

  const holder = () =>
    world.kubectl(['get', 'lease', 'freshet-watcher', '-o', 'jsonpath={.spec.holderIdentity}']);
  expect(await holder()).not.toBe('');
  expect(await all.program.stop('SIGTERM')).toBe(0);
  expect(await holder()).toBe('');
});

test('it takes the lead from separate services, and hands it back', async ({ t, world }) => {
  const leads = (service) => world.metric('freshet_watcher_leader', '', [service]);
  await world.startServices();
  t.driver.set('k', { data: { a: 'first' } });
  await t.synced('db', fromDriver('k', NEVER));
  const [all] = await world.startServices(['all']);
  expect(await leads(all)).toBe(0);
  await expectRequestsServed(t, 'side by side');

  await world.stopServices('SIGTERM', CORE);
  await until('it leads', () => leads(all));
  await expectRequestsServed(t, 'alone');

  const [watcher] = await world.startServices();
  await all.program.stop('SIGTERM');
  await until('the separate watcher leads', () => leads(watcher));
  await expectRequestsServed(t, 'handed back');
  expect(t.driver.readsOf('k')).toHaveLength(7);
});

test('while Redis is away at launch, it syncs changes and names the failing check', async ({ t, world }) => {
  const redis = world.servers.redis.program;
  await redis.stop();
  const [all] = await world.startServices(['all'], {}, { probe: 'healthz' });
  await t.secret('source', { a: '1' });
  await t.synced('copy', fromSecret('source'));
  await t.secret('source', { a: '2' });
  await t.holds('copy', 'a', '2');

  const failing = async () => (await linesOf(all, 'readyz')).filter((line) => line.startsWith('[-]'));
  await expect.poll(failing, { timeout: 15_000 }).toContain('[-] scheduler/redis');
  expect((await failing()).filter((line) => !line.includes('scheduler/'))).toEqual([]);
  await redis.start();
  await expect.poll(failing, { timeout: 15_000 }).toEqual([]);
});

test.for(['FRESHET_NATS_URL', 'FRESHET_REDIS_URL', 'KUBECONFIG'])(
  'it stops without %s, and names it',
  async (setting, { world }) => {
    const { code, stderr } = await world.freshet(['all'], {
      FRESHET_HTTP_ADDR: '127.0.0.1:0',
      [setting]: '',
    });
    expect([code, stderr]).toEqual([2, expect.stringContaining(setting)]);
  },
);
