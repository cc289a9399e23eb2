import * as z from 'zod';
import { cel } from './fields.ts';

/** A list of values or ranges, each with an optional step. */
function cronField(value: string): string {
  const item = `([*?]|(${value})(-(${value}))?)(/[1-9][0-9]?)?`;
  return `${item}(,${item})*`;
}

const CRON_FIELDS = [
  '[0-5]?[0-9]',
  '[01]?[0-9]|2[0-3]',
  '0?[1-9]|[12][0-9]|3[01]',
  '0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec',
  '[0-7]|sun|mon|tue|wed|thu|fri|sat',
];
const CRON = `(?i)^\\s*${CRON_FIELDS.map(cronField).join('\\s+')}\\s*$`;

export const cronSchedule = z
  .string()
  .max(128)
  .meta(
    cel([
      `self in ['@hourly', '@daily', '@weekly', '@monthly', '@yearly'] || self.matches(r'${CRON}')`,
      'must be a cron schedule of minute, hour, day, month and weekday, such as "0 20 * * 1-5"',
    ]),
  );

export const timeZone = z
  .string()
  .max(64)
  // The API server cannot evaluate this for a zone that it does not know, and then gives the message. It would
  // take an offset such as +02:00, which is no zone.
  .meta(
    cel([
      `self != 'Local' && !self.contains(':') && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0`,
      'must be an IANA time zone, such as Europe/Berlin, and not an offset',
    ]),
  )
  .optional()
  .describe("The schedule's time zone, such as Europe/Berlin. Default: UTC.");
