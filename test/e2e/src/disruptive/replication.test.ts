import { Bus } from '@freshet/bus';
import { Rig } from '@freshet/harness/rig';
import { firstReply, startNatsLayout, startRedisLayout, until } from '@freshet/sandbox';
import { afterAll, beforeAll, expect, test } from 'vitest';

let rig, nats, redis, bus, schedulers;

const streams = () => bus.manager.streams.list().next();

beforeAll(async () => {
  rig = await Rig.start();
  [nats, redis] = await Promise.all([
    startNatsLayout(rig.group, rig.programs, { cluster: true }),
    startRedisLayout(rig.group, rig.programs, { sentinel: true }),
  ]);
  const env = { ...nats.env, ...redis.env };
  schedulers = await Promise.all([1, 2, 3].map(() => rig.launch('scheduler', env)));
  bus = await Bus.connect({ natsUrl: nats.nodes.map(({ url }) => new URL(url)) }, 'test');
  for (const scheduler of schedulers) await until('a scheduler is ready', scheduler.isReady, 60_000);
});

afterAll(async () => {
  await bus?.close();
  await rig.group.close();
});

test('services that start together on a new cluster replicate every stream and consumer', async () => {
  expect((await streams()).map(({ config }) => config.num_replicas)).toEqual(Array(8).fill(3));
  expect((await bus.manager.consumers.info('FRESHET_REQUEUE', 'scheduler')).cluster.replicas).toHaveLength(2);
});

test("a stream with fewer replicas is raised with its consumers, and keeps an operator's tuning", async () => {
  const { config } = await bus.manager.streams.info('FRESHET_DUE');
  await bus.manager.streams.delete('FRESHET_DUE');
  await bus.manager.streams.add({ ...config, num_replicas: 1, max_bytes: 12_345_678 });
  await bus.manager.consumers.add('FRESHET_DUE', { durable_name: 'mine', ack_policy: 'explicit' });
  await bus.publish('freshet.due', { id: 'kept' });

  await rig.launch('scheduler', { ...nats.env, ...redis.env });
  await until('the consumer has three replicas', async () => {
    const { cluster } = await bus.manager.consumers.info('FRESHET_DUE', 'mine');
    return cluster.replicas?.length === 2;
  });
  expect(await bus.manager.streams.info('FRESHET_DUE')).toMatchObject({
    config: { num_replicas: 3, max_bytes: 12_345_678 },
    state: { messages: 1 },
  });
});

test('timers go to the new primary when the old one hangs', async () => {
  const [old, next] = redis.nodes;
  old.program.signal('SIGSTOP');
  await until('Sentinel has failed over', async () => (await redis.primary()) === next);
  await bus.publish('freshet.requeue', { id: 'later', at: new Date(Date.now() + 600_000) });
  await until(
    'the timer is on the new primary',
    async () => (await firstReply(next.port, 'KEYS freshet:timers:request-*\r\n')).startsWith('*1'),
    30_000,
  );
});
