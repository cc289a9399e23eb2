import { Redis } from 'ioredis';
import type { World } from '@freshet/harness/world';

/** Runs commands on the primary, over a connection that lasts no longer than they do. */
export async function onRedis<T>({ servers }: World, commands: (redis: Redis) => Promise<T>): Promise<T> {
  const { port } = (await servers.redis.primary?.()) ?? servers.redis;
  const redis = new Redis({ host: '127.0.0.1', port, retryStrategy: null }).on('error', () => {});
  try {
    return await commands(redis);
  } finally {
    redis.disconnect();
  }
}

/** The ids of the timed requests that have a job. */
export function requestsInRedis(world: World) {
  return onRedis(world, async (redis) => {
    const keys = (await redis.keys('freshet:timers:*-*')).filter((key) =>
      /:(request|named)-[\d-]+$/.test(key),
    );
    const jobs = (await Promise.all(keys.map((key) => redis.hget(key, 'data')))).map((job) =>
      JSON.parse(job),
    );
    const holderOf = async (job) =>
      job?.kind === 'named' ? JSON.parse(await redis.hget(`freshet:named:${job.key}`, 'record')) : job;
    return (await Promise.all(jobs.map(holderOf))).flatMap((holder) => holder?.request?.requestId ?? []);
  });
}
