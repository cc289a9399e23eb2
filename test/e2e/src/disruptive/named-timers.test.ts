import { Bus, pendingRequests, STREAMS } from '@freshet/bus';
import { Rig } from '@freshet/harness/rig';
import { iso } from '@freshet/harness/world';
import { startNatsLayout, startRedisLayout, until } from '@freshet/sandbox';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';

const HOUR = 3_600_000;

let rig, env, bus, schedulers, fired, counts;

const send = async (body) =>
  expect((await bus.connection.request('freshet.requeue', JSON.stringify(body))).json()).toHaveProperty(
    'seq',
  );
const set = (timerId, at, more) => send({ id: timerId, timerId, at: at && iso(at), ...more });
const cancel = (timerId, more) => send({ cancel: timerId, requestId: timerId, ...more });
const queued = async () => (await bus.manager.streams.info(STREAMS.requeue.name)).state.messages;
const takenUp = () => until('all are taken up', async () => (await queued()) === 0, 60_000);
const pending = async (prefix) =>
  (await pendingRequests(bus)).map(({ request }) => request).filter(({ id }) => id.startsWith(prefix));
const launch = () => Promise.all([1, 2].map(() => rig.launch('scheduler', env)));

beforeAll(async () => {
  rig = await Rig.start();
  const [nats, redis] = await Promise.all(
    [startNatsLayout, startRedisLayout].map((start) => start(rig.group, rig.programs)),
  );
  env = { ...nats.env, ...redis.env };
  schedulers = await launch();
  for (const scheduler of schedulers) await until('it is ready', scheduler.isReady);
  bus = await Bus.connect({ natsUrl: [new URL(nats.url)] }, 'test');
  bus.connection.subscribe('freshet.due', { callback: (_, message) => fired.add(message.json().reason) });
  bus.connection.subscribe('freshet.events.cancelled', {
    callback: (_, message) => counts.set(message.json().data.requestId, message.json().data.count),
  });
});

beforeEach(() => void ([fired, counts] = [new Set(), new Map()]));

afterAll(async () => {
  await bus?.close();
  await rig.group.close();
});

test('two schedulers keep the order of a burst of moves and cancels', async () => {
  const timers = Array.from({ length: 40 }, (_, index) => `burst ${index}.*.>`);
  const at = Date.now() + HOUR;
  await Promise.all(
    timers.flatMap((timerId, index) => [
      ...[3, 1, 2].map((hours) => set(timerId, at + hours * HOUR, { reason: `${hours}` })),
      cancel(timerId),
      cancel(timerId, { requestId: `again ${timerId}` }),
      ...(index % 2 === 0 ? [set(timerId, at, { reason: 'last' })] : []),
    ]),
  );
  await takenUp();
  await until('each cancel is answered', () => counts.size === 80);
  expect(timers.map((timerId) => [counts.get(timerId), counts.get(`again ${timerId}`)])).toEqual(
    timers.map(() => [1, 0]),
  );
  expect((await pending('burst')).map(({ reason }) => reason)).toEqual(Array(20).fill('last'));
});

test('a timerId belongs to its namespace, and a request with no time replaces it too', async () => {
  const at = Date.now() + HOUR;
  for (const namespace of [undefined, 'one', 'two']) await set('shared', at, { namespace });
  await cancel('shared', { namespace: 'other' });
  await set('shared', undefined, { namespace: 'one', reason: 'now' });
  await takenUp();
  await until('both are answered', () => counts.has('shared') && fired.has('now'));
  expect(counts.get('shared')).toBe(0);
  expect(new Set((await pending('shared')).map(({ namespace }) => namespace))).toEqual(
    new Set([undefined, 'two']),
  );
});

test('what was stored before the time counts, although no scheduler ran until after it', async () => {
  const at = Date.now() + 4000;
  for (const timerId of ['cancelled', 'moved', 'too late']) await set(timerId, at, { reason: timerId });
  await takenUp();
  await Promise.all(schedulers.map(({ program }) => program.stop('SIGTERM')));
  await cancel('cancelled');
  await set('moved', at + 500, { reason: 'its successor' });
  expect(Date.now()).toBeLessThan(at);
  await until('the time has passed', () => Date.now() > at + 500);
  await cancel('too late');

  schedulers = await launch();
  await until('all are answered', () => counts.size === 2 && fired.has('its successor'), 60_000);
  expect(Object.fromEntries(counts)).toEqual({ cancelled: 1, 'too late': 0 });
  expect(fired).toEqual(new Set(['too late', 'its successor']));
});

test('while the stream is full, requests wait in the queue, and still fire, move and are cancelled', async () => {
  const { name, max_bytes } = STREAMS.timers;
  await set('full: moved', Date.now() + HOUR);
  await takenUp();
  await bus.manager.streams.update(name, { max_bytes: 1024 * 1024 });
  const isReported = async ({ page }) => (await page('/metrics')).includes(`_full{stream="${name}"} 1`);
  await until('both have noticed', async () => {
    await set('probe', Date.now() + HOUR);
    return (await Promise.all(schedulers.map(isReported))).every(Boolean);
  });
  await cancel('probe');

  await set('full: later', Date.now() + HOUR);
  await set('full: now', undefined, { reason: 'now' });
  await set('full: new', Date.now() + 1000, { reason: 'new' });
  await set('full: moved', Date.now() + 1000, { reason: 'moved' });
  await set('full: cancelled', Date.now() + HOUR);
  await cancel('full: cancelled');
  await until('all are answered', () => fired.size === 3 && counts.get('full: cancelled') === 1);
  expect(fired).toEqual(new Set(['now', 'new', 'moved']));
  expect(await pending('full')).toEqual([]);
  await until('only the one for later is left', async () => (await queued()) === 1);

  await bus.manager.streams.update(name, { max_bytes });
  await takenUp();
  expect(await pending('full')).toMatchObject([{ timerId: 'full: later' }]);
});
