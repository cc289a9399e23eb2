import { copyFileSync, writeFileSync } from 'node:fs';
import { connect } from '@freshet/client';
import { makeCertificates } from '@freshet/harness/certificates';
import { fromDriver, NEVER, Tenant } from '@freshet/harness/tenant';
import { CORE, ROOT, World } from '@freshet/harness/world';
import { ProcessGroup, until } from '@freshet/sandbox';
import { headers } from 'nats';
import { afterAll, beforeAll, expect, test } from 'vitest';

const USERS = ['freshet', 'producer', 'subscriber', 'controller', 'listener'];
const TOKEN = 'a-token-that-is-long-enough';

const files = new ProcessGroup();
const clients = {};
let world, t, tls, gateway;

const passwordOf = (user) => `${user} $#"@{1}`;
const prefixOf = (user) => (['subscriber', 'controller'].includes(user) ? `_INBOX_${user}` : '');
const as = (user) => ({
  FRESHET_NATS_USER: user,
  FRESHET_NATS_PASSWORD: passwordOf(user),
  FRESHET_NATS_INBOX_PREFIX: prefixOf(user),
  FRESHET_NATS_CA_FILE: tls.ca,
});
const streamState = async (name) => (await world.bus.manager.streams.info(name)).state;

beforeAll(async () => {
  tls = makeCertificates(files, 'nats');
  copyFileSync(`${ROOT}deploy/nats/permissions.conf`, files.file('permissions.conf'));
  // By default the server gives a handshake two seconds, which a new process on a busy machine can overrun.
  const config = `include permissions.conf\ntls { cert_file: "${tls.cert}", key_file: "${tls.key}", timeout: 30 }`;
  writeFileSync(files.file('nats.conf'), config);
  const env = Object.fromEntries(
    USERS.map((user) => [`NATS_${user.toUpperCase()}_PASSWORD`, `'${passwordOf(user)}'`]),
  );
  world = await World.start({ nats: { args: ['--config', files.file('nats.conf')], env } }, as('freshet'));
  [[gateway]] = await Promise.all([
    world.startServices(['gateway'], { ...as('producer'), FRESHET_GATEWAY_TOKEN: TOKEN }),
    world.startServices(CORE, as('freshet')),
  ]);
  for (const user of USERS) {
    const access = { user, password: passwordOf(user), inboxPrefix: prefixOf(user), caFile: tls.ca };
    clients[user] = await connect(world.servers.nats.url, access);
  }
  t = await Tenant.create(world);
  t.driver.set('key', { data: { value: 'one' } });
  await t.synced('db', fromDriver('key', { ...NEVER, ids: ['account'] }));
});

afterAll(async () => {
  await Promise.all(Object.values(clients).map((client) => client.close()));
  t?.driver.close();
  await Promise.all([world?.close(), files.close()]);
});

const served = (requestId) =>
  until(`${requestId} is matched`, () =>
    world.events.some(({ data }) => data.requestId === requestId && data.count === 1),
  );

test('a producer gets its requests served: plain, by the client, the command and the gateway', async () => {
  const request = (requestId) => ({ id: 'account', requestId });
  const reply = await clients.producer.connection.request(
    'freshet.requeue',
    JSON.stringify(request('plain')),
  );
  expect(reply.json().seq).toBeGreaterThan(0);
  await clients.producer.requeue(request('client'));
  const command = await world.freshet(
    ['requeue', '--id', 'account', '--request-id', 'command'],
    as('producer'),
  );
  expect(command).toMatchObject({ code: 0, stdout: expect.stringMatching(/: stored\n$/), stderr: '' });
  const response = await fetch(`${gateway.url}/v1/requeue`, {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify(request('gateway')),
  });
  expect(response.status).toBe(202);
  await Promise.all(['plain', 'client', 'command', 'gateway'].map(served));
  expect(await clients.freshet.requeueAndWait({ id: 'account' })).toMatchObject({ outcome: 'synced' });
});

test('a subscriber replays and follows events, a listener hears them, and a controller gets what is due', async () => {
  for (const durable of [undefined, 'audit']) {
    const events = clients.subscriber.events({ since: new Date(0), namespace: t.namespace, durable });
    for await (const { type } of events) if (type === 'dev.freshet.changed') break;
  }
  const { consumers } = world.bus.manager;
  await expect
    .poll(async () => (await consumers.list('FRESHET_EVENTS').next()).map(({ name }) => name), {
      timeout: 5000,
    })
    .toEqual(['client-audit']);
  const [heard, due] = [[], []];
  clients.listener.connection.subscribe('freshet.events.matched', {
    callback: (_, message) => heard.push(message),
  });
  await clients.listener.connection.flush();
  await clients.controller.consumeDue({ durable: 'controller' }, ({ id }) => void due.push(id));
  await clients.producer.requeue({ id: 'widget' });
  await until('both have it', () => heard.length > 0 && due.includes('widget'));
  await until('it is acknowledged', async () => {
    const consumer = await world.bus.manager.consumers.info('FRESHET_DUE', 'client-controller');
    return consumer.ack_floor.stream_seq > 0;
  });
});

// An older server does not send this form itself, but its permissions judge the subject alike.
test.for([
  ['subscriber', 'FRESHET_EVENTS.client-audit'],
  ['controller', 'FRESHET_DUE.client-controller'],
])('a %s may acknowledge in the form of js_ack_fc_v2', async ([user, consumer]) => {
  const subject = `$JS.ACK._.hash.${consumer}.1.1.1.1.0`;
  const subscription = world.bus.connection.subscribe(subject, { max: 1, timeout: 10_000 });
  await world.bus.connection.flush();
  clients[user].connection.publish(subject, '+ACK');
  const { value } = await subscription[Symbol.asyncIterator]().next();
  expect(value.string()).toBe('+ACK');
});

const INTERNAL = [
  'freshet.due',
  'freshet.timed',
  'freshet.timers.x',
  'freshet.work.due.secretsync.a.b',
  'freshet.schedule.secretsync.a.b',
];
const NOBODY_PUBLISHES = [
  ...INTERNAL,
  'freshet.events.matched',
  '$KV.FRESHET_LOCKS.a.b',
  '$JS.API.STREAM.PURGE.FRESHET_EVENTS',
  '$JS.API.STREAM.DELETE.FRESHET_DUE',
  '$JS.API.STREAM.MSG.GET.FRESHET_REQUEUE',
  '$JS.API.CONSUMER.MSG.NEXT.FRESHET_DUE.watcher',
  '$JS.API.CONSUMER.CREATE.FRESHET_DUE.watcher',
  '$JS.ACK.FRESHET_DUE.watcher.1.1.1.1.0',
  '$JS.ACK._.hash.FRESHET_DUE.watcher.1.1.1.1.0',
  '$JS.API.CONSUMER.DELETE.FRESHET_DUE.watcher',
  '_INBOX.someone',
];

test.for([
  ['producer', ['$JS.API.STREAM.INFO.FRESHET_EVENTS'], ['freshet.events.>']],
  ['subscriber', ['freshet.requeue'], ['_INBOX.>', '_INBOX_controller.>']],
  ['controller', ['freshet.requeue'], ['_INBOX.>', '_INBOX_subscriber.>', 'freshet.events.>']],
  ['listener', ['freshet.requeue'], ['_INBOX.>']],
])('a %s is refused everything else', async ([user, publish, subscribe]) => {
  const { connection } = clients[user];
  const refused = [];
  void (async () => {
    for await (const { permissionContext: context } of connection.status())
      if (context) refused.push(`${context.operation} ${context.subject}`);
  })();
  const [publishes, subscriptions] = [
    [...NOBODY_PUBLISHES, ...publish],
    [...INTERNAL, 'freshet.requeue', ...subscribe],
  ];
  for (const subject of publishes) connection.publish(subject, '{}');
  for (const subject of subscriptions) connection.subscribe(subject, { callback() {} });
  await expect
    .poll(() => refused)
    .toEqual([
      ...publishes.map((subject) => `publish ${subject}`),
      ...subscriptions.map((subject) => `subscription ${subject}`),
    ]);
});

test("a producer's inbox, reply subject and headers reach nothing of Freshet's", async () => {
  const { connection } = clients.producer;
  const overheard = [];
  const inboxes = connection.subscribe('_INBOX.>', { callback: (_, { subject }) => overheard.push(subject) });
  await connection.flush();
  await clients.freshet.requeueAndWait({ id: 'account' });
  await inboxes.drain();
  expect(overheard).toEqual([]);

  const before = await streamState('FRESHET_DUE');
  const replies = ['$JS.API.STREAM.PURGE.FRESHET_DUE', 'freshet.due'];
  for (const reply of replies) connection.publish('freshet.requeue', '{"id": "none"}', { reply });
  const rollup = headers();
  rollup.set('Nats-Rollup', 'all');
  const answer = await connection.request('freshet.requeue', '{"id": "none"}', { headers: rollup });
  expect(answer.json().error.description).toMatch(/rollup/);

  await until('the requests are taken up', async () => (await streamState('FRESHET_REQUEUE')).messages === 0);
  expect(await streamState('FRESHET_DUE')).toMatchObject({
    first_seq: 1,
    messages: before.messages + replies.length,
  });
});

test('a cancel that cannot be confirmed removes one request, and says what it did not try', async () => {
  const timer = { id: 'account', timerId: 'twice', at: new Date(Date.now() + 3_600_000) };
  await clients.freshet.requeue(timer);
  await clients.freshet.requeue({ ...timer, namespace: 'default' });
  expect(await world.freshet(['requeue', '--cancel', 'twice'], as('producer'))).toEqual({
    code: 0,
    stdout: 'Cancel of twice: stored, and not confirmed yet\n',
    stderr: expect.stringMatching(/not known .* -n NAMESPACE/),
  });
  const cancels = [undefined, 'default'].map((namespace) =>
    clients.freshet.cancelAndWait({ timerId: 'twice', namespace }),
  );
  expect(await Promise.all(cancels)).toMatchObject([{ outcome: 'unmatched' }, { outcome: 'cancelled' }]);
});

test('who lacks a right is told which', async () => {
  await expect(clients.subscriber.requeue({ id: 'account' })).rejects.toMatchObject({
    reason: 'forbidden',
    message: expect.stringContaining('may not publish on freshet.requeue'),
  });
  const [wait, schedule, events, service] = await Promise.all([
    world.freshet(['requeue', '--id', 'account', '--wait'], as('producer')),
    world.freshet(['schedule'], as('producer')),
    world.freshet(['events'], { ...as('subscriber'), FRESHET_NATS_INBOX_PREFIX: '' }),
    world.freshet(['scheduler', '--http-addr', '127.0.0.1:0'], as('producer')),
  ]);
  expect(wait.stderr).toContain('may not publish on $JS.API.STREAM.INFO.FRESHET_EVENTS');
  expect(schedule.stderr).toContain('cannot list timed requests: this NATS user may not publish on');
  expect(events.stderr).toContain('FRESHET_NATS_INBOX_PREFIX');
  expect(service).toMatchObject({ code: 2, stderr: expect.stringContaining('lacks rights') });
});
