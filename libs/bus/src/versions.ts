import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';

const VERSION_SUBJECT = 'freshet.version';
/** Asking the API server instead is always right, so a watcher is not waited for long. */
const TIMEOUT_MS = 250;

const question = z.object({ plural: z.string(), key: z.string() });

/** "Which resourceVersion does this object have?" Its answer spares a syncer a read of what it has already. */
export type VersionQuestion = z.infer<typeof question>;

/** Undefined if no watcher knows of the object, or none answers. */
export function askVersion(bus: Bus, about: VersionQuestion): Promise<string | undefined> {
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
