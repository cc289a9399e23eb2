import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver, fromSecret, NEVER } from '@freshet/harness/tenant';
import { iso } from '@freshet/harness/world';

const HOUR = 3_600_000;

describe.concurrent('the command line', () => {
  test('requeue --wait shows progress, and its exit code gives the outcome', async ({ t, world }) => {
    const wait = (...args) => world.freshet(['requeue', '--wait', '-n', t.namespace, ...args]);
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('good', fromDriver('k'));
    await t.fails('broken', fromDriver('absent'), 'SourceNotFound');
    t.driver.set('k', { data: { a: '2' } });
    expect(await wait('good')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^\[1\/1\] changed .*good {2}a\n.*1 of 1 synced\n$/),
    });
    expect(await t.data('good')).toEqual({ a: '2' });
    expect(await wait('--backend', 'driver')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/SourceNotFound[^]*1 of 2 synced/),
    });
    const { code, stdout } = await wait('nobody', '--json');
    expect([code, JSON.parse(stdout).outcome]).toEqual([3, 'unmatched']);
  });

  test('status puts trouble first', async ({ t, world }) => {
    const status = (...args) => world.freshet(['status', '-n', t.namespace, ...args]);
    t.driver.set('k', { data: { a: '1' } });
    await t.secret(
      'source',
      { a: '1' },
      { annotations: { 'freshet.dev/expires-at': iso(Date.now() + 2.5 * HOUR) } },
    );
    await t.synced('a-fine', fromDriver('k'), { labels: { app: 'fine' } });
    await t.synced('b-soon', fromSecret('source'));
    await t.fails('c-broken', fromDriver('\u001B[2J'), 'SourceNotFound');

    const { code, stdout } = await status();
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /c-broken +failing .*SourceNotFound.*\n.*b-soon +expiring .* ago .*in 2h\d+m\n.*a-fine +synced/,
    );
    expect(stdout).not.toContain('\u001B');
    const fine = await status('-l', 'app=fine', '--json');
    expect([fine.code, JSON.parse(fine.stdout)]).toMatchObject([0, [{ name: 'a-fine', state: 'synced' }]]);
  });

  test('schedule lists syncs and timed requests, and adds up the reads', async ({ t, world }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('hourly', fromDriver('k'));
    await t.synced('often', fromDriver('k', { refresh: { interval: '10m' } }));
    await t.synced('never', fromDriver('k', NEVER));
    await t.requeue('never', { at: iso(Date.now() + HOUR / 2), reason: 'key rotation' });
    const schedule = async (...args) =>
      (await world.freshet(['schedule', '-n', t.namespace, ...args])).stdout;
    await until('the request is listed', async () =>
      JSON.parse(await schedule('--json')).requests.some(({ name }) => name === 'never'),
    );
    // Another test's request for an id names no namespace, so it is listed in every one.
    expect((await schedule()).replaceAll(/^.* id \S+ +once .*\n/gm, '')).toMatch(
      /often +10m +144\n.*request .*never +once +- +key rotation\n.*hourly +1h +24\n\n168 backend reads a day/,
    );
  });

  test('tree follows a chain across namespaces', async ({ t, other, world }) => {
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('head', fromDriver('k'));
    await t.synced('middle', fromSecret('head'));
    await other.fails(
      'end',
      { sources: [{ secret: { namespace: t.namespace, name: 'middle' } }] },
      'Forbidden',
    );
    expect((await world.freshet(['tree', `${t.namespace}/middle`])).stdout).toMatch(
      /^SecretBackend driver: k\n└─ \S+head {2}synced.*\n {3}└─ \S+middle {2}synced.*\n {6}└─ \S+end {2}failing {2}Forbidden/,
    );
    expect(await world.freshet(['tree', 'nobody'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no SecretSync default\/nobody/),
    });
  });
});
