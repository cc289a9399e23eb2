import { epochMs, type ObjectRef, objectTokens } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { removeStored, storedMessage } from './stored.ts';
import { SCHEDULE_SUBJECT, STREAMS } from './topology.ts';
import { objectIn, opaqueHints } from './work.ts';

const body = z.object({
  uid: z.string().regex(/^[\w-]{1,64}$/),
  /** The object's next sync, if it has one. */
  at: epochMs.optional(),
  /** The time that was announced before, whose timer is no longer needed. */
  replaces: z.int().optional(),
  /** For the work message that the timer will send. */
  hints: opaqueHints,
  deleted: z.boolean().optional(),
});

/** The watcher's message to the scheduler on when one object is next due. */
export type Announcement = z.infer<typeof body> & { object: ObjectRef };

function subjectOf(object: ObjectRef): string {
  return `${SCHEDULE_SUBJECT}.${objectTokens('SecretSync', object)}`;
}

export async function announce(bus: Bus, { object, ...rest }: Announcement): Promise<void> {
  await bus.publish(subjectOf(object), rest);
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

/** False for a stream that was lost, until a watcher fills it again. */
export async function hasHadAnnouncements(bus: Bus): Promise<boolean> {
  return (await bus.manager.streams.info(STREAMS.schedule.name)).state.last_seq > 0;
}

export async function lastAnnouncement(bus: Bus, object: ObjectRef): Promise<Announcement | undefined> {
  const stored = await storedMessage(bus, STREAMS.schedule.name, { last_by_subj: subjectOf(object) });
  return stored && decodeAnnouncement(stored);
}

/** Removes this announcement, and not one that a new object of the same name has made since. */
export function forgetAnnouncement(bus: Bus, { seq }: Delivery): Promise<void> {
  return removeStored(bus, STREAMS.schedule.name, seq);
}
