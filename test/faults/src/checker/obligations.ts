/** What must happen. */
import { about, dueAt, type History, type Request, type Subject, wasMovedOrCancelled } from '../history.ts';
import { deadlineOf } from './deadline.ts';

export interface Obligation {
  rule: 'unserved' | 'late' | 'stale copy';
  object: string;
  what: string;
  due: number;
  deadline: number;
  metAt: number | undefined;
}

export function obligationsIn(history: History): Obligation[] {
  return history.objects.flatMap((subject) => {
    const own = about(history, subject.name);
    return [...ofRequests(own), ...ofSchedule(own, subject), ...ofChain(own, history, subject)].map(
      (obligation) => ({
        ...obligation,
        object: subject.name,
        deadline: deadlineOf(obligation.due, history.faults),
      }),
    );
  });
}

/** When the Secret first held what a read gave that began at this time or later. */
function freshSince({ reads, writes }: History, time: number) {
  const first = reads.find(({ at }) => at >= time);
  return first && writes.find(({ read }) => read >= first.number)?.at;
}

function ofRequests(own: History) {
  return own.requests
    .filter((request) => request.acknowledged && !wasMovedOrCancelled(request))
    .map((request) => ({ request, metAt: freshSince(own, dueAt(request)) }))
    .filter(({ request, metAt }) => !wasLostWithNats(own, request, metAt))
    .map(({ request, metAt }) => ({
      rule: 'unserved',
      what: `a read for request ${request.id}`,
      due: dueAt(request),
      metAt,
    }));
}

/** NATS alone held it, and it still had time, when NATS was emptied. */
function wasLostWithNats({ faults }: History, request: Request, metAt = Infinity) {
  return faults.some(
    ({ emptied, start }) =>
      emptied &&
      request.sent <= emptied.at &&
      start < metAt &&
      start <= deadlineOf(dueAt(request), faults) &&
      !emptied.heldInRedis.includes(request.id),
  );
}

function ofSchedule(own: History, { intervalMs }: Subject) {
  if (!intervalMs) return [];
  return own.reads.map(({ at, number }) => ({
    rule: 'late',
    what: `the scheduled sync after read ${number}`,
    due: at + intervalMs,
    metAt: own.writes.find(({ read }) => read > number)?.at,
  }));
}

function ofChain(own: History, history: History, { copies }: Subject) {
  if (!copies) return [];
  return about(history, copies).writes.map((source) => ({
    rule: 'stale copy',
    what: `a copy of read ${source.read} from ${copies}`,
    due: source.at,
    metAt: own.writes.find(({ read }) => read >= source.read)?.at,
  }));
}
