import { cpSync, rmSync } from 'node:fs';
import { sleep } from '@freshet/runtime';
import { firstReply } from '@freshet/sandbox';
import { onRedis, requestsInRedis } from '../redis-client.ts';
import type { Trial } from '../trial.ts';

/** Makes sure that Redis has a timed request to lose, or to keep. */
export async function armTimer(trial: Trial, inMs: number, how = {}) {
  let request;
  await trial.until('a timed request is in Redis', async () => {
    if (!request?.acknowledged || request.at < Date.now() + inMs / 2)
      request = await trial.workload.requestQuiet({ inMs, ...how });
    return (await requestsInRedis(trial.world)).includes(request.id);
  });
  return request;
}

/** Leaves one named request cancelled and one moved. `meanwhile` runs while Redis has both as they were. */
export async function withdrawTimers(trial: Trial, inMs: number, meanwhile = () => {}) {
  const [cancelled, moved] = await Promise.all([1, 2].map(() => armTimer(trial, inMs, { isNamed: true })));
  meanwhile();
  await trial.workload.request(moved.object, { inMs: inMs + 2000, isNamed: true });
  await trial.until('a cancel is taken up', () =>
    trial.workload.cancel(cancelled.object, { awaitAnswer: true }).then(() => true),
  );
}

/** Lasts until schedules and timed requests have shown that they do without Redis. */
function outage(trial: Trial, kind, begin, end) {
  return trial.during(kind, async ({ start }) => {
    await begin();
    await trial.expectAlarm(['scheduler'], 'redis');
    await trial.caughtUp(({ due }) => start < due && due < start + 5000);
    await end();
  });
}

export const REDIS_FAULTS = {
  async 'redis-killed'(trial: Trial) {
    const { program } = trial.world.servers.redis;
    await armTimer(trial, 4000);
    await outage(
      trial,
      'redis-killed',
      () => program.stop('SIGKILL'),
      () => program.start(),
    );
  },

  // Its sockets stay open. Sentinel is frozen too, or it would end the outage.
  'redis-frozen'(trial: Trial) {
    const { nodes, sentinel } = trial.world.servers.redis;
    const signal = (name) =>
      [...(sentinel ? [sentinel] : []), ...nodes].forEach(({ program }) => program.signal(name));
    return outage(
      trial,
      'redis-frozen',
      () => signal('SIGSTOP'),
      () => signal('SIGCONT'),
    );
  },

  async 'redis-flushed'(trial: Trial) {
    await Promise.all([armTimer(trial, 5000), withdrawTimers(trial, 5000)]);
    await trial.during('redis-flushed', () => onRedis(trial.world, (redis) => redis.flushall()));
  },

  // Timers that have fired or were withdrawn come back, and newer ones vanish.
  async 'redis-rolled-back'(trial: Trial) {
    const { sandbox, servers } = trial.world;
    const [data, backup] = [sandbox.group.file('redis'), sandbox.group.file('redis-backup')];
    const copy = (from, to) => {
      rmSync(to, { recursive: true, force: true });
      cpSync(from, to, { recursive: true });
    };
    await armTimer(trial, 2500);
    await withdrawTimers(trial, 7000, () => {
      servers.redis.program.signal('SIGSTOP');
      copy(data, backup);
      servers.redis.program.signal('SIGCONT');
    });
    await sleep(2500);
    await armTimer(trial, 5000);
    await trial.during('redis-rolled-back', async () => {
      await servers.redis.program.stop('SIGKILL');
      copy(backup, data);
      await servers.redis.program.start();
    });
  },

  async 'redis-failed-over'(trial: Trial) {
    const { redis } = trial.world.servers;
    // After being frozen, Sentinel distrusts its clock for 30 s, and then finds the replica too stale to promote.
    const askSentinel = (command) => firstReply(redis.sentinel.port, `${command}\r\n`);
    await trial.until('Sentinel trusts its clock', async () => {
      await askSentinel('SENTINEL DEBUG tilt-period 1000');
      return (await askSentinel('INFO sentinel')).includes('sentinel_tilt:0');
    });
    await trial.until('the replica is in step', async () =>
      (await firstReply((await redis.primary()).port, 'INFO replication\r\n')).includes('state=online'),
    );
    await armTimer(trial, 5000);
    const old = await redis.primary();
    await trial.during('redis-failed-over', async () => {
      await old.program.stop('SIGKILL');
      await trial.until('Sentinel has promoted the replica', async () => (await redis.primary()) !== old);
      await old.program.start();
    });
    await armTimer(trial, 5000);
  },
};
