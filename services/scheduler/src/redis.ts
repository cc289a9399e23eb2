import { once } from 'node:events';
import { SECOND } from '@freshet/api';
import {
  AccessError,
  type AccessOption,
  checkTlsFiles,
  handshakeProblem,
  type TlsFiles,
  tryHandshake,
} from '@freshet/client/access';
import { type Service, type Setting, SettingError, within } from '@freshet/runtime';
import { Redis } from 'ioredis';
import { modeOf, parseInfo } from './redis-info.ts';
import { addressOf, redisOptions, type RedisValues, usesTls } from './redis-options.ts';
import { redisSettings } from './settings.ts';

const SETTING_FOR: Partial<Record<AccessOption, Setting<unknown>>> = {
  caFile: redisSettings.redisCaFile,
  certFile: redisSettings.redisCertFile,
  keyFile: redisSettings.redisKeyFile,
};

/** Returns after the first attempt, whether or not Redis is up: immediate requests do not need it. */
export async function connectRedis(service: Service, values: RedisValues): Promise<Redis> {
  checkFiles(values);
  const redis = new Redis(redisOptions(values));
  const servers = values.redisUrl.map(({ host }) => host);

  // An outage is logged once, and again if it turns out to be a matter of settings.
  const reported = new Set<string | undefined>();
  redis.on('ready', () => reported.clear());
  redis.on('error', (error) => {
    const mistake = mistakeBehind(error, values);
    if (reported.has(mistake?.message)) return;
    reported.add(mistake?.message);
    service.log.warn(
      { error: mistake ?? error, servers },
      'Redis is away; the sweep stands in for its timers',
    );
  });

  await once(redis, 'ready', { signal: AbortSignal.timeout(5 * SECOND) }).catch(async (error: Error) => {
    const mistake = mistakeBehind(error, values) ?? (await mistakeInHandshake(values));
    if (mistake) throw mistake;
  });
  const info =
    redis.status === 'ready' ? await within(5 * SECOND, 'Redis', redis.info()).catch(() => '') : '';
  if (modeOf(parseInfo(info)) === 'cluster') {
    const problem = 'names a server in cluster mode, which is not supported: use one Redis, or Sentinel';
    throw new SettingError(redisSettings.redisUrl, problem);
  }
  return redis;
}

export function checkFiles(values: RedisValues): void {
  try {
    checkTlsFiles(filesIn(values));
  } catch (error) {
    throw error instanceof AccessError ? asSettingError(error) : error;
  }
}

export function mistakeBehind(error: Error, values: RedisValues): SettingError | undefined {
  const problem = handshakeProblem(error);
  if (problem) return asSettingError(problem);
  if (!/WRONGPASS|NOAUTH/.test(error.message)) return undefined;
  if (error.message.includes('sentinels')) {
    return new SettingError(
      redisSettings.redisSentinelPassword,
      'is missing, or was refused by Sentinel: check it',
    );
  }
  return values.redisPassword
    ? new SettingError(redisSettings.redisPassword, 'was refused by the server: check it, and the user')
    : new SettingError(redisSettings.redisUrl, 'was refused by the server: check the credentials in it');
}

export async function mistakeInHandshake(values: RedisValues): Promise<SettingError | undefined> {
  const problem =
    usesTls(values) && (await tryHandshake(addressOf(values.redisUrl[0], values), filesIn(values)));
  return problem ? asSettingError(problem) : undefined;
}

function filesIn(values: RedisValues): TlsFiles {
  return { caFile: values.redisCaFile, certFile: values.redisCertFile, keyFile: values.redisKeyFile };
}

function asSettingError({ option, problem }: AccessError): SettingError {
  return new SettingError(SETTING_FOR[option] ?? redisSettings.redisUrl, problem);
}
