import { connect as connectSocket } from 'node:net';
import { Bus, Consumer, publishWork, QUEUES, STREAMS } from '@freshet/bus';
import { Freshet } from '@freshet/client';
import { Rig } from '@freshet/harness/rig';
import { createLogger } from '@freshet/runtime';
import { startNatsLayout, startRedisLayout, until } from '@freshet/sandbox';
import { nanos } from 'nats';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';

const TOKEN = 'a-token-that-is-long-enough';

let rig, nats, bus, client, schedulers, gateway;

const limit = (stream, limits) => bus.manager.streams.update(stream, limits);
const info = (stream) => bus.manager.streams.info(stream);
const isEmpty = (stream) =>
  until(`${stream} is empty`, async () => (await info(stream)).state.messages === 0);
const post = (body) =>
  fetch(`${gateway.url}/v1/requeue`, { method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body });
const pages = async (path) => (await Promise.all(schedulers.map(({ page }) => page(path)))).join('');
const logs = () => schedulers.map(({ program }) => program.log).join('');

/** Takes requests from freshet.due as the watcher does, until all of these have come. */
async function takeAsWatcher(ids) {
  const seen = new Map();
  const consumer = new Consumer(bus, createLogger('test', 'silent'), {
    queue: QUEUES.due,
    limit: 64,
    async handle({ data, time }) {
      seen.set(JSON.parse(Buffer.from(data)).id, time);
      return 'done';
    },
  });
  await until('all have come', () => ids.every((id) => seen.has(id)), 60_000).finally(() => consumer.stop());
  return seen;
}

beforeAll(async () => {
  rig = await Rig.start();
  let redis;
  [nats, redis] = await Promise.all(
    [startNatsLayout, startRedisLayout].map((start) => start(rig.group, rig.programs)),
  );
  const env = {
    ...nats.env,
    ...redis.env,
    FRESHET_GATEWAY_TOKEN: TOKEN,
    NODE_OPTIONS: '--max-old-space-size=64',
  };
  [gateway, ...schedulers] = await Promise.all(
    ['gateway', 'scheduler', 'scheduler'].map((kind) => rig.launch(kind, env)),
  );
  for (const service of [gateway, ...schedulers]) await until('it is ready', service.isReady);
  bus = await Bus.connect({ natsUrl: [new URL(nats.url)] }, 'test');
  client = new Freshet(bus.connection);
});

beforeEach(async () => {
  for (const stream of Object.values(STREAMS)) await limit(stream.name, { max_msgs: -1, ...stream });
});

afterAll(async () => {
  await bus?.close();
  await rig.group.close();
});

test.for([{ max_bytes: 4000 }, { max_msgs: 12 }])(
  'with no watcher and freshet.due at %o, the producer is refused and nothing acknowledged is lost',
  async (limits) => {
    await limit('FRESHET_DUE', limits);
    await limit('FRESHET_REQUEUE', { max_msgs: 10 });
    const acknowledged = [];
    const refusal = await until('the producer is refused for good', async () => {
      for (let burst = 0; burst < 10; burst++) {
        const id = `${Object.keys(limits)}-${acknowledged.length}`;
        const error = await client.requeue({ id }, { timeoutMs: 0 }).then(
          () => void acknowledged.push(id),
          (thrown) => thrown,
        );
        if (error)
          return (await pages('/metrics')).includes('freshet_stream_full{stream="FRESHET_DUE"} 1') && error;
      }
      return false;
    });
    expect(refusal).toMatchObject({ name: 'NotStoredError', reason: 'full' });
    const response = await post('{"id": "refused"}');
    expect([response.status, response.headers.get('retry-after')]).toEqual([503, '10']);
    expect((await response.json()).error).toContain('the queue of requests is full');
    expect(await pages('/readyz')).toContain('[-] room');
    expect(logs()).toContain('until the watcher catches up');

    await takeAsWatcher(acknowledged);
    await until(
      'they are ready again',
      async () => !/\[-\]|_full{.*} 1/.test((await pages('/readyz')) + (await pages('/metrics'))),
    );
  },
);

test('a request outlasts the age limit of freshet.due until a watcher has taken it', async () => {
  // A scheduler has the second half of this to act in.
  const maxAge = nanos(16_000);
  await limit('FRESHET_DUE', { max_age: maxAge, duplicate_window: nanos(1000) });
  await client.requeue({ id: 'patient' });
  await until('the limit is lifted', async () => (await info('FRESHET_DUE')).config.max_age === 0, 30_000);
  await takeAsWatcher(['patient']);
  await until('the limit is back', async () => (await info('FRESHET_DUE')).config.max_age === maxAge);
});

test('a queue of requests that was made without a limit on their number gets one', async () => {
  await limit('FRESHET_REQUEUE', { max_msgs: -1 });
  await bus.ensureStreams();
  expect((await info('FRESHET_REQUEUE')).config.max_msgs).toBe(100_000);
});

test('a limit on the work queue refuses new work, and still collapses a burst', async () => {
  await limit('FRESHET_WORK', { max_msgs: 2 });
  const work = (name) => publishWork(bus, { lane: 'requested', object: { namespace: 'a', name } });
  for (const name of ['one', 'two', 'two']) await work(name);
  await expect(work('three')).rejects.toThrow('maximum messages exceeded');
  expect((await info('FRESHET_WORK')).state).toMatchObject({ messages: 2, first_seq: 1 });
});

test('schedulers with a small heap reject a flood of oversized messages', async () => {
  const rejected = new Set();
  bus.connection.subscribe('freshet.events.rejected', {
    callback: (_, message) => rejected.add(message.json().data.requestId),
  });
  const padding = '[0],'.repeat(250_000);
  for (let index = 0; index < 100; index++) {
    const body = `{"id": [${padding}0], "requestId": "big-${index}"}`;
    await until(
      'it is stored',
      async () => (await bus.connection.request('freshet.requeue', body)).json().seq,
    );
  }
  await until('all are rejected', () => rejected.size === 100 && rejected.has('big-99'));
  expect(schedulers.map(({ program }) => program.running)).toEqual([true, true]);
});

test('a request with malformed headers is served like any other', async () => {
  const [head, body] = ['NATS/1.0\r\nnot a n\u00e4me: x\r\n\r\n', '{"id": "odd"}'];
  const sizes = `${Buffer.byteLength(head)} ${Buffer.byteLength(head + body)}`;
  const socket = connectSocket(nats.port, '127.0.0.1').resume();
  socket.write(`CONNECT {"headers":true}\r\nHPUB freshet.requeue ${sizes}\r\n${head}${body}\r\n`);
  await takeAsWatcher(['odd']).finally(() => socket.destroy());
});

test('the gateway takes a body of exactly 16 KiB, and no more', async () => {
  const bodyOf = (bytes) => `{"id":"edge","reason":"${'x'.repeat(bytes - 25)}"}`;
  expect(bodyOf(16_384)).toHaveLength(16_384);
  expect((await post(bodyOf(16_385))).status).toBe(413);
  expect((await post(bodyOf(16_384))).status).toBe(202);
  await takeAsWatcher(['edge']);
  await isEmpty('FRESHET_REQUEUE');
});
