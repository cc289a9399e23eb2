/** Why each read was made. */
import { dueAt, type Fault, type History, type Read, type Request, type Subject } from '../history.ts';
import { deadlineOf } from './deadline.ts';

const LOCK_MS = 10_000;
const RENEW_EVERY_MS = 2500;
/** The longest from the start of a sync to its read. */
const LOAD_MS = 250;
/** The jitter takes up to a tenth off an interval. */
const SHORTEST_SHARE = 0.9;

export type Reason = 'creation' | 'request' | 'schedule' | 'cut short' | 'early' | 'withdrawn' | 'none';

/** One for each read of an object. A request explains one read, between its time and its deadline. */
export function reasonsFor(own: History, subject: Subject): Reason[] {
  const cutShort = readsCutShort(own);
  const unspent = requestWindows(own);
  let last: Read | undefined;
  return own.reads.map((read) => {
    if (cutShort.has(read)) return 'cut short';
    const previous = last;
    last = read;
    if (!previous) return 'creation';
    if (isScheduled(own, subject, previous, read)) return 'schedule';
    const index = unspent.findIndex(({ from, to }) => from <= read.at && read.at <= to);
    if (index < 0) return likelyCause(own, read);
    unspent.splice(index, 1);
    return 'request';
  });
}

function likelyCause({ requests, faults }: History, read: Read): Reason {
  const isInWindow = (request) => dueAt(request) <= read.at && read.at <= deadlineOf(dueAt(request), faults);
  if (requests.some((request) => isWithdrawn(request, faults) && isInWindow(request))) return 'withdrawn';
  return requests.some(({ sent, at = 0 }) => sent <= read.at && read.at < at) ? 'early' : 'none';
}

/** A move or a cancel was stored before its time by every clock, and was not lost before a scheduler took it up. */
function isWithdrawn({ id, sent, at, changes = [] }: Request, faults: Fault[]) {
  const skews = faults.filter((fault) => overlaps(fault, sent, at)).map(({ skewMs = 0 }) => skewMs);
  return changes.some(
    ({ acknowledgedAt = Infinity, answeredAt = Infinity }) =>
      acknowledgedAt < at - Math.max(0, ...skews) &&
      !faults.some(
        ({ emptied }) =>
          emptied?.heldInRedis.includes(id) && acknowledgedAt < emptied.at && emptied.at < answeredAt,
      ),
  );
}

function requestWindows({ requests, faults }: History) {
  const windowFrom = (from) => ({ from, to: deadlineOf(from, faults) });
  return requests
    .filter((request) => !isWithdrawn(request, faults))
    .flatMap((request) => {
      const due = dueAt(request);
      // An emptied NATS has forgotten that the timer had fired already, so Redis fires it again.
      const again = faults.filter(
        ({ emptied }) => emptied?.heldInRedis.includes(request.id) && due <= emptied.at,
      );
      return [due, ...again.map(({ emptied }) => emptied.at)].map(windowFrom);
    })
    .toSorted((a, b) => a.from - b.from);
}

function isScheduled(own: History, { intervalMs }: Subject, previous: Read, read: Read) {
  if (!intervalMs) return false;
  // An interval counts from the start of a sync, which only its status knows. That is believed as far as it can be
  // true: a sync begins before its own read, and after the read before that.
  const earliest = own.reads.findLast(({ number }) => number < previous.number)?.at ?? previous.at - LOCK_MS;
  const began = Math.min(Math.max(reportOf(own, previous)?.began ?? earliest, earliest), previous.at);
  const skews = own.faults
    .filter((fault) => overlaps(fault, earliest, read.at))
    .map(({ skewMs = 0 }) => skewMs);
  return read.at >= began + intervalMs * SHORTEST_SHARE - Math.max(0, ...skews);
}

const overlaps = ({ start, end }: Fault, from: number, to: number) => start <= to && from <= end;

/**
 * The reads whose sync no status had finished when the next began, because a fault took its process or its lock.
 * Each fault accounts for at most one read of an object.
 */
function readsCutShort(own: History): Set<Read> {
  const cutShort = new Set<Read>();
  const unspent = new Set(own.faults);
  for (const [index, read] of own.reads.entries()) {
    const next = own.reads[index + 1];
    const finished = finishedAt(own, read);
    // A status can land between the next sync's load and its read. That sync's own status is then refused.
    const loadMs = next && finishedAt(own, next) === Infinity ? LOAD_MS : 0;
    if (finished < (next?.at ?? Infinity) - loadMs) continue;
    const fault = [...unspent].find((candidate) => strikes(candidate, read, next?.at ?? Infinity));
    if (!fault) continue;
    unspent.delete(fault);
    cutShort.add(read);
    // It came back to life in the middle of the sync that repeated it, and took that one's turn at the status.
    if (next && finished < Infinity && finishedAt(own, next) === Infinity) cutShort.add(next);
  }
  return cutShort;
}

function reportOf({ writes, reports }: History, { number }: Read) {
  const write = writes.find(({ read }) => read === number);
  return reports.find(({ revision }) => revision === write?.revision);
}

const finishedAt = (own: History, read: Read) => reportOf(own, read)?.at ?? Infinity;

function strikes(fault: Fault, read: Read, repeatedAt: number) {
  // A process that was paused just before its read makes it when it wakes, and NATS takes a while to settle.
  const isDuring = overlaps({ ...fault, end: fault.end + LOCK_MS }, read.at, repeatedAt);
  if (fault.victim) return fault.victim === read.by && isDuring;
  if (fault.emptied) return overlaps(fault, read.at, repeatedAt);
  // A lock runs out while NATS is away, counting from its last renewal.
  return fault.kind.startsWith('nats-') && isDuring && repeatedAt - fault.start >= LOCK_MS - RENEW_EVERY_MS;
}
