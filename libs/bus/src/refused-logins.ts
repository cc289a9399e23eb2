import { epochMs } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';
import { removeStored, storedMessage } from './stored.ts';
import { SCHEDULE_SUBJECT, STREAMS } from './topology.ts';

/** The schedule stream keeps one message for each subject, and schedulers pass over those that name no object. */
const PREFIX = `${SCHEDULE_SUBJECT}.login.`;
const STREAM = STREAMS.schedule.name;

const body = z.object({
  /** For each refusal in a row, the resourceVersions of the credentials that were tried. */
  versions: z.array(z.string()),
  lastAt: epochMs,
});

export type RefusedLogins = z.infer<typeof body>;

/** The refused logins of each account, for all syncers and across their restarts. An account is a digest. */
export interface RefusedLoginStore {
  get(account: string): Promise<(RefusedLogins & { remove(): Promise<void> }) | undefined>;
  set(account: string, refused: RefusedLogins): Promise<unknown>;
}

export function refusedLoginStore(bus: Bus): RefusedLoginStore {
  return {
    async get(account) {
      const stored = await storedMessage(bus, STREAM, { last_by_subj: PREFIX + account });
      const refused = stored && decode(body, stored.data);
      return refused && { ...refused, remove: () => removeStored(bus, STREAM, stored.seq) };
    },
    set: (account, refused) => bus.publish(PREFIX + account, refused),
  };
}
