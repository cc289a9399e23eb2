import { once } from 'node:events';
import { SECOND } from '@freshet/api';
import { type Service, SettingError } from '@freshet/runtime';
import { Redis } from 'ioredis';
import { settings } from './settings.ts';

/** Returns after the first attempt, whether or not Redis is up: immediate requests do not need it. */
export async function connectRedis(service: Service, url: URL): Promise<Redis> {
  const redis = new Redis({
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1) || 0),
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    tls: url.protocol === 'rediss:' ? {} : undefined,
    connectTimeout: 3 * SECOND,
    // The default backs off to 20 s, and timers would be late by as much.
    retryStrategy: () => SECOND / 2,
    // BullMQ requires this.
    maxRetriesPerRequest: null,
  });

  let reported = false;
  redis.on('ready', () => (reported = false));
  redis.on('error', (error) => {
    if (!reported)
      service.log.warn({ error, server: url.host }, 'Redis is away; the sweep stands in for its timers');
    reported = true;
  });

  await once(redis, 'ready', { signal: AbortSignal.timeout(5 * SECOND) }).catch((error: Error) => {
    if (!/WRONGPASS|NOAUTH/.test(error.message)) return;
    throw new SettingError(settings.redisUrl, 'was refused by the server: check the credentials in it');
  });
  return redis;
}
