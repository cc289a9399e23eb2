/** What requests say that a read should find, and for how long a read that does not is repeated. */
import type { Expectation, PendingRequest } from '../resources/pending-requests.ts';
import { MINUTE, SECOND } from '../text/duration.ts';
import { earliest } from '../text/time.ts';

const FIRST_REREAD_AFTER = 2 * SECOND;
const WAIT_FOR_VERSION = 2 * MINUTE;
/** Shorter, because an earlier read may have brought the change already, and nothing would show that. */
const WAIT_FOR_CHANGE = 16 * SECOND;

const WHOLE_NUMBER = /^\d+$/;

/** Only whole numbers have an order. Any other version that differs counts as older. */
export function isOlder(version: string, wanted: string): boolean {
  return areNumbers(version, wanted) ? BigInt(version) < BigInt(wanted) : version !== wanted;
}

/**
 * The expectations that count. Of the versions for one subject that is the highest number, or else the one that was
 * asked for last.
 */
export function newestExpectations(
  requests: readonly PendingRequest[],
  subjectOf: (expects: Expectation) => unknown,
): Set<Expectation> {
  const newest = new Map<string, Expectation>();
  const inOrder = requests.flatMap(({ expects }) => expects ?? []).toSorted((a, b) => a.askedAt - b.askedAt);
  for (const expects of inOrder) {
    const { version = '' } = expects;
    const key = JSON.stringify([subjectOf(expects), version === '']);
    const { version: known = '' } = newest.get(key) ?? {};
    if (!(areNumbers(version, known) && isOlder(version, known))) newest.set(key, expects);
  }
  return new Set(newest.values());
}

/** When to repeat the read that began at `attempt`. Each wait is as long as all before it. Undefined once the time is up. */
export function rereadAt(requests: readonly PendingRequest[] = [], attempt: number): number | undefined {
  return earliest(
    requests.map(({ expects }) => {
      if (expects?.unmetSince === undefined) return undefined;
      const { version, unmetSince } = expects;
      const end = unmetSince + (version === undefined ? WAIT_FOR_CHANGE : WAIT_FOR_VERSION);
      const wait = Math.max(FIRST_REREAD_AFTER, attempt - unmetSince);
      return attempt < end ? Math.min(attempt + wait, end) : undefined;
    }),
  );
}

function areNumbers(...versions: string[]): boolean {
  return versions.every((version) => WHOLE_NUMBER.test(version));
}
