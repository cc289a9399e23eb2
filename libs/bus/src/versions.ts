import { batched } from '@freshet/runtime';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';

const VERSION_SUBJECT = 'freshet.version';
/** Asking the API server instead is always right, so a watcher is not waited for long. */
const TIMEOUT_MS = 250;
const QUESTIONS_IN_A_MESSAGE = 128;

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

/** The reply has a line for each question. A watcher of the first release answers only the first. */
const questions = question.extend({ more: z.array(question).default([]) });

/** Undefined if no watcher knows of the object, or none answers. */
export type AskVersion = (about: VersionQuestion) => Promise<string | undefined>;

/** Questions that are asked at the same moment travel in one message. */
export function versionAsker({ connection }: Bus): AskVersion {
  return batched(QUESTIONS_IN_A_MESSAGE, ([first, ...more]: VersionQuestion[]) =>
    connection.request(VERSION_SUBJECT, JSON.stringify({ ...first, more }), { timeout: TIMEOUT_MS }).then(
      (reply) =>
        reply
          .string()
          .split('\n')
          .map((version) => version || undefined),
      () => [],
    ),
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
      const first = error ? undefined : decode(questions, message.data);
      if (first) message.respond([first, ...first.more].map((about) => versionOf(about) ?? '').join('\n'));
    },
  });
  return () => subscription.unsubscribe();
}
