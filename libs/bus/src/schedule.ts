import { type ObjectRef, objectTokens } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { API_ERRORS, isApiError, SCHEDULE_SUBJECT, STREAMS } from './topology.ts';
import { objectIn } from './work.ts';

const body = z.object({
  uid: z.string().regex(/^[\w-]+$/),
  /** The object's next sync, if it has one. */
  at: z.int().optional(),
  /** The time that was announced before, whose timer is no longer needed. */
  replaces: z.int().optional(),
  deleted: z.boolean().optional(),
});

/** The watcher's word to the scheduler on when one object is next due. */
export type Announcement = z.infer<typeof body> & { object: ObjectRef };

function subjectOf(object: ObjectRef): string {
  return `${SCHEDULE_SUBJECT}.${objectTokens('SecretSync', object)}`;
}

export function announce(bus: Bus, { object, ...rest }: Announcement): Promise<void> {
  return bus.publish(subjectOf(object), rest);
}

export function decodeAnnouncement({
  subject,
  data,
}: Pick<Delivery, 'subject' | 'data'>): Announcement | undefined {
  const object = objectIn(subject, SCHEDULE_SUBJECT);
  const rest = decode(body, data);
  return object && rest && { ...rest, object };
}

export async function announcedObjects(bus: Bus): Promise<ObjectRef[]> {
  const { state } = await bus.manager.streams.info(STREAMS.schedule.name, { subjects_filter: '>' });
  return Object.keys(state.subjects ?? {}).flatMap((subject) => objectIn(subject, SCHEDULE_SUBJECT) ?? []);
}

export async function lastAnnouncement(bus: Bus, object: ObjectRef): Promise<Announcement | undefined> {
  try {
    const query = { last_by_subj: subjectOf(object) };
    return decodeAnnouncement(await bus.manager.streams.getMessage(STREAMS.schedule.name, query));
  } catch (error) {
    if (isApiError(error, API_ERRORS.messageNotFound)) return undefined;
    throw error;
  }
}

/** Removes this announcement, and not one that a new object of the same name has made since. */
export async function forgetAnnouncement(bus: Bus, { subject, seq }: Delivery): Promise<void> {
  await bus.manager.streams.purge(STREAMS.schedule.name, { filter: subject, seq: seq + 1 });
}
