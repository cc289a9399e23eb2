import type { World } from '@freshet/harness/world';
import { Redis } from 'ioredis';

/** The subjects on which a stream holds messages. */
export async function subjectsIn({ bus }: World, stream: string) {
  const { state } = await bus.manager.streams.info(stream, { subjects_filter: '>' });
  return Object.keys(state.subjects ?? {});
}

export async function withRedis({ servers }: World, use) {
  const redis = new Redis(servers.redis.url);
  try {
    return await use(redis);
  } finally {
    redis.disconnect();
  }
}

/** The timers that wait in Redis, each with the name of the object that it is for. */
export function timersIn(world: World) {
  return withRedis(world, async (redis) => {
    const timerOf = async (id) => {
      const timer = JSON.parse(await redis.hget(`freshet:timers:${id}`, 'data'));
      return { ...timer, name: (timer.request ?? timer.object).name };
    };
    return Promise.all((await redis.zrange('freshet:timers:delayed', 0, -1)).map(timerOf));
  });
}
