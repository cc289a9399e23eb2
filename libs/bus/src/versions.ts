import { endOfTurn } from '@freshet/runtime';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';

const VERSION_SUBJECT = 'freshet.version';
/** Asking the API server instead is always right, so a watcher is not waited for long. */
const TIMEOUT_MS = 250;

/** The answer to a question with `since`, if there is no such object. */
export const ABSENT = '0';

const question = z.object({
  plural: z.string(),
  key: z.string(),
  /** Asks for an answer only from a cache that has reached this resourceVersion, and whose watch is known to live. */
  since: z.string().optional(),
});

/** "Which resourceVersion does this object have?" Its answer spares a syncer a read of what it has already. */
export type VersionQuestion = z.infer<typeof question>;

/** Undefined if no watcher knows of the object, or none answers. */
export async function askVersion(bus: Bus, about: VersionQuestion): Promise<string | undefined> {
  await endOfTurn();
  return bus.connection.request(VERSION_SUBJECT, JSON.stringify(about), { timeout: TIMEOUT_MS }).then(
    (reply) => reply.string() || undefined,
    () => undefined,
  );
}

/** Returns the function that stops it. */
export function answerVersions(
  bus: Bus,
  versionOf: (about: VersionQuestion) => string | undefined,
): () => void {
  const subscription = bus.connection.subscribe(VERSION_SUBJECT, {
    queue: 'watcher',
    callback(error, message) {
      const about = error ? undefined : decode(question, message.data);
      if (about) message.respond(versionOf(about) ?? '');
    },
  });
  return () => subscription.unsubscribe();
}
