import type { DueRequest } from '../messages/requeue.ts';
import type { Attribution, PendingRequest, Position } from '../resources/pending-requests.ts';
import { printable } from '../text/quote.ts';
import { newestExpectations } from './expectations.ts';

/** One request can match thousands of objects, and each of them repeats it in a message, an event and a status. */
export const MAX_LISTED_REQUESTS = 50;
const MAX_LIST_BYTES = 16 * 1024;
const MAX_NAME_LENGTH = 256;
const MAX_ID_LENGTH = 2048;
const MAX_REASON_LENGTH = 512;
const REASONS_IN_A_MESSAGE = 5;

export function attributionOf({ requestId, reason, requester }: Attribution): Attribution {
  return {
    requestId: shortened(requestId, MAX_NAME_LENGTH),
    reason: reason && shortened(reason, MAX_REASON_LENGTH),
    requester: requester && shortened(requester, MAX_NAME_LENGTH),
  };
}

export function pendingRequestOf(request: DueRequest, askedAt: number): PendingRequest {
  const { id, version, expectChange } = request;
  if (!version && !expectChange) return attributionOf(request);
  const expects = {
    id: id && shortened(id, MAX_ID_LENGTH),
    version: version && shortened(version, MAX_NAME_LENGTH),
    askedAt,
  };
  return { ...attributionOf(request), expects };
}

/** What an event lists. */
export function attributionsOf(requests: readonly Attribution[]): Attribution[] | undefined {
  return requests.length > 0 ? distinct(requests.map(attributionOf)) : undefined;
}

/** Both lists in one, oldest first. Beyond the bound, the oldest of those that say the least are left out. */
export function uniteRequests(
  earlier: readonly PendingRequest[] = [],
  later: readonly PendingRequest[] = [],
): PendingRequest[] {
  const united = distinct([...earlier, ...later]);
  if (fits(united)) return united;
  const newest = newestExpectations(united, ({ id }) => id);
  const weightOf = ({ reason, expects }: PendingRequest): number =>
    expects && newest.has(expects) ? 2 : Number(reason !== undefined);
  const kept = united.toSorted((a, b) => weightOf(a) - weightOf(b)).slice(-MAX_LISTED_REQUESTS);
  while (kept.length > 1 && !fits(kept)) kept.shift();
  return united.filter((request) => kept.includes(request));
}

/** Whether the read for one work message has also served another. */
export function isServed(work: Position | undefined, served: Position | undefined): boolean {
  // The time as well, because a stream that was recreated counts from 1 again.
  return work !== undefined && served !== undefined && work.seq <= served.seq && work.time <= served.time;
}

/** Who asked and why, for a person to read. Undefined if none of the requests says. */
export function explain(requests: readonly Attribution[]): string | undefined {
  const text = (words: string): string => printable(JSON.stringify(words));
  const sentences = requests
    .filter(({ reason, requester }) => reason ?? requester)
    .map(
      ({ reason, requester }) =>
        `Requested${requester ? ` by ${text(requester)}` : ''}${reason ? `: ${text(reason)}` : ''}`,
    );
  const different = [...new Set(sentences)];
  const others = different.length - REASONS_IN_A_MESSAGE;
  const shown = [...different.slice(-REASONS_IN_A_MESSAGE), ...(others > 0 ? [`And ${others} earlier`] : [])];
  return shown.join('. ') || undefined;
}

function distinct(requests: readonly PendingRequest[]): PendingRequest[] {
  const identityOf = ({ requestId, reason, requester, expects }: PendingRequest): string =>
    JSON.stringify([requestId, reason, requester, expects && [expects.id, expects.version]]);
  return [...new Map(requests.map((request) => [identityOf(request), request])).values()];
}

function fits(requests: readonly PendingRequest[]): boolean {
  return (
    requests.length <= MAX_LISTED_REQUESTS && Buffer.byteLength(JSON.stringify(requests)) <= MAX_LIST_BYTES
  );
}

// The cut must not fall inside a surrogate pair.
function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…` : text;
}
