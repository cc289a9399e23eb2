import dns from 'node:dns';
import { writeFileSync } from 'node:fs';
import { announce, announcedObjects, Bus, STREAMS } from '@freshet/bus';
import { connect } from '@freshet/client';
import { makeCertificates } from '@freshet/harness/certificates';
import { Rig } from '@freshet/harness/rig';
import { startNats, until } from '@freshet/sandbox';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';

const EVENTS = 'FRESHET_EVENTS';
const MAX_CONSUMERS = 5;

let rig, nats, bus, client;

const startWith = (name, config) => {
  writeFileSync(rig.group.file(`${name}.conf`), config);
  return startNats(rig.group, rig.programs, ['--config', rig.group.file(`${name}.conf`)], { name });
};
const consumers = async () => (await bus.manager.consumers.list(EVENTS).next()).map(({ name }) => name);
const noConsumerIsLeft = () => expect.poll(consumers, { timeout: 5000 }).toEqual([]);
const emit = (requestId) => bus.emit({ what: 'rejected', data: { requestId, message: 'no' } });

beforeAll(async () => {
  rig = await Rig.start();
  const limits = `max_consumers: ${MAX_CONSUMERS}, max_bytes_required: true, max_file: 1GB, max_mem: 1MB`;
  nats = await startWith(
    'limited',
    `no_auth_user: u
     accounts { A { users: [{ user: u }], jetstream { ${limits} } } }`,
  );
  bus = await Bus.connect({ natsUrl: [new URL(nats.url)] }, 'test');
  await bus.ensureStreams();
  client = await connect(nats.url);
});

afterEach(() => vi.restoreAllMocks());

afterAll(async () => {
  await Promise.all([client?.close(), bus?.close()]);
  await rig.group.close();
});

test('the streams fit an account of 1 GiB that requires max_bytes, and a full one drops nothing', async () => {
  await expect(bus.manager.streams.add({ name: 'UNLIMITED' })).rejects.toThrow('max bytes');
  expect(await bus.manager.streams.names().next()).toHaveLength(Object.keys(STREAMS).length + 1);

  await bus.manager.streams.update(STREAMS.schedule.name, { max_msgs: 2 });
  const tell = (name) => announce(bus, { object: { namespace: 'a', name }, uid: name });
  for (const name of ['one', 'two', 'two']) await tell(name);
  await expect(tell('three')).rejects.toThrow('maximum messages exceeded');
  expect((await announcedObjects(bus)).map(({ name }) => name)).toEqual(['one', 'two']);
});

test('no wait and no reader of events leaves a consumer, however it ends', async () => {
  for (let round = 0; round <= MAX_CONSUMERS; round++) {
    expect(await client.requeueAndWait({ id: 'x' }, { timeoutMs: 20 })).toMatchObject({ outcome: 'timeout' });
  }
  const left = client.events();
  await left.ready;
  await emit('one');
  for await (const { data } of left) if (data.requestId === 'one') break;

  const stop = new AbortController();
  await client.events({ signal: stop.signal }).ready;
  stop.abort();

  const closed = await connect(nats.url);
  await closed.events().ready;
  await closed.close();
  await noConsumerIsLeft();
});

test('when the broker allows no more consumers, the timeout and the signal hold', async () => {
  const stop = new AbortController();
  for (let taken = 0; taken < MAX_CONSUMERS; taken++) await client.events({ signal: stop.signal }).ready;

  await expect(client.requeueAndWait({ id: 'x' }, { timeoutMs: 300 })).rejects.toMatchObject({
    name: 'NotStoredError',
    message: expect.stringContaining('max_consumers'),
  });
  const signal = AbortSignal.timeout(100);
  await expect(client.cancelAndWait({ timerId: 'x' }, { signal })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  const events = client.events({ signal: AbortSignal.timeout(100) });
  expect(await events[Symbol.asyncIterator]().next()).toMatchObject({ done: true });

  const waiting = client.events();
  stop.abort();
  await waiting.ready;
  await emit('room');
  for await (const { data } of waiting) if (data.requestId === 'room') break;
  await noConsumerIsLeft();
});

test('a reader whose consumer or stream is lost goes on, and misses and repeats nothing', async () => {
  const [seen, stop] = [[], new AbortController()];
  const events = client.events({ signal: stop.signal });
  await events.ready;
  const reading = (async () => {
    for await (const { data } of events) seen.push(data.requestId);
  })();
  const emitAndSee = async (id) => {
    await emit(id);
    await until(`${id} is seen`, () => seen.includes(id));
  };
  await emitAndSee('first');
  await bus.manager.consumers.delete(EVENTS, (await consumers())[0]);
  await emitAndSee('second');
  await bus.manager.streams.delete(EVENTS);
  await emitAndSee('third');
  stop.abort();
  await reading;
  expect(seen).toEqual(['first', 'second', 'third']);
});

test('a reader begins anew in a recreated stream that has grown beyond its position', async () => {
  await bus.manager.streams.delete(EVENTS);
  await emit('before the reader');
  const events = client.events();
  await events.ready;
  const reader = events[Symbol.asyncIterator]();
  await emit('old');
  await reader.next();

  // The reader is not asked for more meanwhile, so it finds the new stream full.
  await bus.manager.streams.delete(EVENTS);
  const ids = ['a', 'b', 'c', 'd'];
  for (const id of ids) await emit(id);
  const seen = [];
  while (seen.at(-1) !== 'd') seen.push((await reader.next()).value.data.requestId);
  await reader.return();
  expect(seen).toEqual(ids);
});

test("a server's name is looked up by the system, and its certificate is checked against that name", async () => {
  const { ca, cert, key } = makeCertificates(rig.group, 'nats');
  const secure = await startWith('tls', `tls { cert_file: "${cert}", key_file: "${key}", timeout: 30 }`);
  // These know no search list, and here never answer.
  for (const query of ['resolve4', 'resolve6']) vi.spyOn(dns, query).mockImplementation(() => {});
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation((_name, ...rest) => lookup('127.0.0.1', ...rest));

  await (await connect(`nats://nats.test:${nats.port}`)).close();
  for (const hosts of [['nats.test'], ['nats-0.test', 'nats-1.test']]) {
    const urls = hosts.map((host) => `tls://${host}:${secure.port}`);
    // The certificate is for 127.0.0.1 alone.
    await expect(connect(urls.join(), { caFile: ca })).rejects.toThrow('certificate is not for');
  }
});
