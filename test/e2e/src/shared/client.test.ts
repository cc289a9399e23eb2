import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { connect, InvalidRequestError } from '@freshet/client';
import { freePort, until } from '@freshet/sandbox';
import { Ajv } from 'ajv';
import { describe, expect } from 'vitest';
import { sharedTest } from '@freshet/harness/fixtures';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { ROOT } from '@freshet/harness/world';

const test = sharedTest.extend({
  async client({ world }, use) {
    const client = await connect(world.servers.nats.url);
    await use(client);
    await client.close();
  },
});

describe.concurrent('freshet/client', () => {
  test('refuses a wrong request, and stores a repeated one once', async ({ t, client }) => {
    for (const request of [{ name: 'db' }, { id: 'x', at: new Date('never') }, { id: 'x', when: 'now' }]) {
      await expect(client.requeue(request)).rejects.toThrow(InvalidRequestError);
    }
    const send = () => client.requeue({ id: t.namespace }, { idempotencyKey: `${t.namespace}\r\né` });
    const first = await send();
    expect([first.duplicate, await send()]).toMatchObject([false, { duplicate: true, seq: first.seq }]);
  });

  test('a wait does not end on a read that was under way, and merged waits all end', async ({
    t,
    world,
    client,
  }) => {
    t.driver.set('k', { data: { a: 'first' } });
    await t.synced('db', fromDriver('k', NEVER));
    const release = t.driver.hold('k');
    await t.requeue('db');
    await t.read('k', 2);
    t.driver.set('k', { data: { a: 'new' } });

    const ids = Array.from({ length: 5 }, () => randomUUID());
    const waits = ids.map((requestId) =>
      client.requeueAndWait({ namespace: t.namespace, name: 'db', requestId }),
    );
    await until('all are matched', () =>
      ids.every((id) => world.events.some(({ data }) => data.requestId === id)),
    );
    release();
    for (const result of await Promise.all(waits)) {
      expect(result).toMatchObject({
        outcome: 'synced',
        objects: [{ name: 'db', result: 'changed', changedKeys: ['a'] }],
      });
    }
    expect(t.driver.reads).toHaveLength(3);
  });

  test('a wait says who failed, who is suspended, and when nothing matches or time runs out', async ({
    t,
    client,
  }) => {
    const { namespace } = t;
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('good', fromDriver('k'));
    await t.fails('broken', fromDriver('absent'), 'SourceNotFound');
    await t.fails('paused', fromDriver('k', { suspend: true }), 'Suspended');

    const progress = [];
    const onProgress = (_object, done, count) => progress.push(`${done}/${count}`);
    const { outcome, objects } = await client.requeueAndWait(
      { namespace, backend: 'driver' },
      { onProgress },
    );
    expect([outcome, progress]).toEqual(['failed', ['1/3', '2/3', '3/3']]);
    expect(new Set(objects.map(({ name, result, reason }) => `${name} ${result} ${reason}`))).toEqual(
      new Set(['good unchanged Synced', 'broken failed SourceNotFound', 'paused skipped Suspended']),
    );
    expect((await client.requeueAndWait({ namespace, name: 'nobody' })).outcome).toBe('unmatched');

    const release = t.driver.hold('k');
    expect((await client.requeueAndWait({ namespace, name: 'good' }, { timeoutMs: 500 })).outcome).toBe(
      'timeout',
    );
    release();
  });

  test('sets, cancels and sets again under one timerId and requestId', async ({ t, client }) => {
    const { namespace } = t;
    const timer = { namespace, timerId: 'rot', requestId: namespace };
    const set = { ...timer, id: 'nobody', at: new Date(Date.now() + 3_600_000) };
    await expect(client.cancel({ namespace })).rejects.toThrow(InvalidRequestError);
    await expect(client.requeue({ cancel: 'rot' })).rejects.toThrow(InvalidRequestError);

    for (let round = 0; round < 2; round++) {
      expect((await client.requeue(set)).duplicate).toBe(false);
      expect(await client.cancelAndWait(timer)).toMatchObject({ outcome: 'cancelled', count: 1 });
    }
    expect(await client.cancelAndWait(timer)).toMatchObject({ outcome: 'unmatched', count: 0 });

    const wait = client.requeueAndWait(set);
    await until('it is cancelled', async () => (await client.cancelAndWait(timer)).count);
    expect((await wait).outcome).toBe('cancelled');

    await client.requeue(set);
    expect((await client.requeueAndWait({ ...set, at: undefined })).outcome).toBe('unmatched');
    expect((await client.cancelAndWait(timer)).outcome).toBe('unmatched');
  });

  test('a durable reader goes on where it stopped', async ({ t, client }) => {
    const options = { durable: t.namespace, namespace: t.namespace, types: ['changed'] };
    const readUpTo = async (last) => {
      const names = [];
      for await (const { data } of client.events(options)) {
        if (names.push(data.name) && data.name === last) break;
      }
      return names;
    };
    t.driver.set('k', { data: { a: '1' } });
    await t.synced('before', fromDriver('k'));
    await client.events(options).ready;
    await t.fails('filtered', fromDriver('absent'), 'SourceNotFound');
    for (const name of ['a', 'b', 'c']) await t.synced(name, fromDriver('k'));
    expect(await readUpTo('b')).toEqual(['a', 'b']);
    expect(await readUpTo('c')).toEqual(['b', 'c']);
  });

  test("a controller's own consumer gets what came while it was down, and again after it threw", async ({
    t,
    client,
  }) => {
    const seen = [];
    const handle = ({ id, kind }) => {
      if (id === t.namespace && seen.push(kind) === 1) throw new Error('not now');
    };
    const stop = new AbortController();
    const first = await client.consumeDue({ durable: t.namespace, signal: stop.signal }, handle);
    stop.abort();
    await first.done;
    await client.requeue({ id: t.namespace, kind: 'Widget' });
    await client.consumeDue({ durable: t.namespace }, handle);
    await until('it has come twice', () => seen.length === 2);
    expect(seen).toEqual(['Widget', 'Widget']);
  });

  test('the example driver keeps a Secret fresh without polling', async ({ t, world, onTestFinished }) => {
    const port = await freePort();
    const driver = await world.sandbox.group.start({
      name: 'example-driver',
      file: process.execPath,
      args: [`${ROOT}examples/driver/driver.mjs`],
      env: { FRESHET_NATS_URL: world.servers.nats.url, PORT: `${port}`, ROTATE_SECONDS: '2' },
      isUp: () => fetch(`http://127.0.0.1:${port}`),
    });
    onTestFinished(() => driver.stop());
    const manifest = readFileSync(`${ROOT}examples/driver/sync.yaml`, 'utf8').replace('8090', `${port}`);
    await world.kubectl(['apply', '-n', t.namespace, '-f', '-'], manifest);
    const { data } = await t.event('changed', 'photos', 3);
    expect(data).toMatchObject({ trigger: 'request', changedKeys: ['accessKeyId', 'secretAccessKey'] });
    expect(data.nextSync).toBeUndefined();
  });

  test('as built, imports nothing but NATS', () => {
    const folder = `${ROOT}dist/client/`;
    const texts = readdirSync(folder)
      .filter((name) => name !== 'schema-check.d.ts')
      .map((name) => readFileSync(folder + name, 'utf8'));
    const imported = texts.join('').match(/(?<=from ["'])[^."'][^"']*(?=["'];)/g);
    expect(new Set(imported.filter((name) => !isBuiltin(name)))).toEqual(new Set(['nats']));
  });
});

test('every event so far fits its published schema', async ({ t, world }) => {
  await t.settled();
  const ajv = new Ajv({ validateFormats: false });
  const schemaOf = (name) =>
    ajv.compile(JSON.parse(readFileSync(`${ROOT}docs/schemas/${name}.schema.json`, 'utf8')));
  const validators = ['object-event', 'matched-event', 'cancelled-event', 'rejected-event'].map(schemaOf);
  expect(world.events.filter((event) => !validators.some((fits) => fits(event)))).toEqual([]);
  const requests = [
    { id: 'x' },
    { name: 'db', namespace: 'shop' },
    { name: 'db' },
    { id: 'x', selector: 'a' },
    { ID: 'x' },
  ];
  const fitsRequeue = schemaOf('requeue');
  expect(requests.map((request) => fitsRequeue(request))).toEqual([true, true, false, false, false]);
});
