import type { Backend } from '../resources/secret-backend.ts';
import type { SecretSyncSpec } from '../resources/secret-sync.ts';
import { DAY, HOUR, parseDuration } from '../text/duration.ts';
import { earliest } from '../text/time.ts';

const DEFAULT_INTERVAL = HOUR;
const MAX_INTERVAL = 3650 * DAY;

/** The polling interval in milliseconds, or undefined for none. */
export function intervalOf(spec: SecretSyncSpec, backends: readonly Backend[]): number | undefined {
  const own = spec.refresh?.interval;
  const settings = own === undefined ? backends.map((backend) => backend.spec.defaultInterval) : [own];
  return earliest(settings.map(millisecondsOf));
}

export function millisecondsOf(interval: string | number | undefined): number | undefined {
  if (interval === 'never') return undefined;
  const parsed = interval === undefined ? undefined : parseDuration(String(interval));
  if (!parsed?.ok) return DEFAULT_INTERVAL;
  return parsed.value === 0 ? undefined : Math.min(parsed.value, MAX_INTERVAL);
}
