import { busSettings } from '@freshet/bus/settings';
import { parseServerUrl, serviceSettings, type Setting } from '@freshet/runtime/settings';

const redisUrl: Setting<URL> = {
  env: 'FRESHET_REDIS_URL',
  placeholder: 'url',
  description:
    'The Redis that holds the timers: redis://[user:password@]host:port[/db], or rediss:// for TLS.',
  expects: 'a URL such as redis://redis.freshet:6379',
  parse(text) {
    const url = parseServerUrl(text, ['redis', 'rediss']);
    return url && /^\/?\d*$/.test(url.pathname) ? url : undefined;
  },
};

export const settings = { ...busSettings, redisUrl, ...serviceSettings };
