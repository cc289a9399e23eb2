import {
  accept,
  LATEST_TIME,
  type Parsed,
  parseDuration,
  quote,
  refuse,
  type RestartWindow,
} from '@freshet/api';
import { CronExpressionParser } from 'cron-parser';

/** The first time from now on at which the window is open. */
export function nextOpening({ schedule, duration, timeZone }: RestartWindow, now: number): Parsed<number> {
  const length = parseDuration(duration);
  if (!length.ok) return length;
  // The parser takes Sunday for 0, and so would find MON-SUN to run backwards.
  const expression = schedule.trim().replace(/(?<!sun)-sun\b/gi, '-7');
  // The first start after this time is that of the window that is open now, or else of the next.
  const currentDate = new Date(Math.max(now - length.value, 0));
  try {
    const start = CronExpressionParser.parse(expression, { currentDate, tz: timeZone || 'UTC' }).next();
    return accept(Math.min(Math.max(start.getTime(), now), LATEST_TIME));
  } catch (error) {
    return refuse(quote((error as Error).message));
  }
}
