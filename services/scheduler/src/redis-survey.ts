import { once } from 'node:events';
import { SECOND } from '@freshet/api';
import { within } from '@freshet/runtime';
import { Redis, type RedisOptions } from 'ioredis';
import { checkFiles, mistakeBehind, mistakeInHandshake } from './redis.ts';
import { parseInfo, type RedisInfo } from './redis-info.ts';
import { redisOptions, type RedisValues } from './redis-options.ts';

const TIMEOUT_MS = 4 * SECOND;

/** A `failure` is only a code, such as NOPERM: the text of a refusal may quote the command, password and all. */
export type RedisReport = { address: string } & (
  { info: RedisInfo } | { failure: string; isReached: boolean }
);

/**
 * Looks at Redis as a scheduler would find it: the primary and, behind Sentinel, each replica that could take its
 * place. It changes nothing. Throws a SettingError where a setting is to blame.
 */
export async function surveyRedis(values: RedisValues): Promise<[RedisReport, ...RedisReport[]]> {
  checkFiles(values);
  const options = redisOptions(values);
  const primary = await ask(options, values.redisUrl.map(({ host }) => host).join(', '), async (error) => {
    const mistake = mistakeBehind(error, values) ?? (await mistakeInHandshake(values));
    if (mistake) throw mistake;
  });
  if (!values.redisSentinelMaster || !('info' in primary)) return [primary];

  const replicas = Object.entries(primary.info).flatMap(([field, text = '']) => {
    const [, host, port] = (/^slave\d+$/.test(field) && /ip=([^,]+),port=(\d+)/.exec(text)) || [];
    return host ? ask({ ...options, sentinels: undefined, host, port: Number(port) }, `${host}:${port}`) : [];
  });
  return [primary, ...(await Promise.all(replicas))];
}

async function ask(
  options: Omit<RedisOptions, 'replyMapping'>,
  address: string,
  explain?: (error: Error) => Promise<void>,
): Promise<RedisReport> {
  const never = (): null => null;
  const redis = new Redis({
    ...options,
    retryStrategy: never,
    sentinelRetryStrategy: never,
    enableReadyCheck: false,
  });
  redis.on('error', () => {});
  let isReached = false;
  const read = async (): Promise<string> => {
    await once(redis, 'ready');
    isReached = true;
    return redis.info();
  };
  try {
    return { address, info: parseInfo(await within(TIMEOUT_MS, 'Redis', read())) };
  } catch (error) {
    await explain?.(error as Error);
    const { code, message } = error as NodeJS.ErrnoException;
    return { address, isReached, failure: code ?? /^[A-Z]{3,}\b/.exec(message)?.[0] ?? 'no answer' };
  } finally {
    redis.disconnect();
  }
}
