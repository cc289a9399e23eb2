import type { Backend } from '../resources/secret-backend.ts';
import type { SecretSyncSpec } from '../resources/secret-sync.ts';
import type { Cron } from '../text/cron.ts';
import { DAY, HOUR, parseDuration } from '../text/duration.ts';
import { earliest } from '../text/time.ts';

const DEFAULT_INTERVAL = HOUR;
const MAX_INTERVAL = 3650 * DAY;

/** When an object is read whatever its values say. With neither field it is not polled. */
export interface Polling {
  /** In milliseconds. */
  interval?: number;
  cron?: Cron;
}

export function pollingOf({ refresh }: SecretSyncSpec, backends: readonly Backend[]): Polling {
  const { interval, schedule, timeZone } = refresh ?? {};
  const defaults = schedule ? [] : backends.map((backend) => backend.spec.defaultInterval);
  return {
    interval: earliest((interval === undefined ? defaults : [interval]).map(millisecondsOf)),
    cron: schedule ? { schedule, timeZone } : undefined,
  };
}

export function millisecondsOf(interval: string | number | undefined): number | undefined {
  if (interval === 'never') return undefined;
  const parsed = interval === undefined ? undefined : parseDuration(String(interval));
  if (!parsed?.ok) return DEFAULT_INTERVAL;
  return parsed.value === 0 ? undefined : Math.min(parsed.value, MAX_INTERVAL);
}
