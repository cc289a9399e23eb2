import * as z from 'zod';
import { DURATION_TERM } from '../text/duration.ts';
import { cronSchedule, timeZone } from './cron-fields.ts';
import { cel } from './fields.ts';

const restartWindow = z.object({
  schedule: cronSchedule.describe('When the window opens, as a cron schedule of five fields.'),
  duration: z
    .string()
    .max(32)
    .meta(
      cel([
        `self.matches(r'^(?:${DURATION_TERM})+$') && (self.contains('d') || duration(self) >= duration('1s'))`,
        'must be a duration of at least 1s, such as 30m, 10h or 2d',
      ]),
    )
    .describe('How long it stays open.'),
  timeZone,
});

export const delivery = z.object({
  restartConsumers: z
    .boolean()
    .optional()
    .describe(
      'Also restart each workload of the namespace that cannot see a change, because it uses the Secret by env, envFrom or subPath, or mounts it only in an init container.',
    ),
  refreshMounts: z
    .boolean()
    .optional()
    .describe(
      'Annotate each Pod that mounts the Secret, so that its files change within a second, and not after 60 to 90.',
    ),
  window: restartWindow
    .optional()
    .describe(
      'Restarts wait for it, but at most two thirds of the time from the change to the expiry of what the pods hold.',
    ),
});

export type RestartWindow = z.infer<typeof restartWindow>;
