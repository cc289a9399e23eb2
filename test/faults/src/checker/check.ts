import { about, type History, type Probe, type Subject } from '../history.ts';
import { type Obligation, obligationsIn } from './obligations.ts';
import { reasonsFor } from './reasons.ts';

export interface Violation {
  rule: Obligation['rule'] | Probe['rule'] | 'early' | 'withdrawn' | 'no reason' | 'overwritten' | 'invented';
  object?: string;
  at: number;
  message: string;
}

/** Every breach of a guarantee in a history that was recorded up to `now`, the earliest first. */
export function check(history: History, now: number): Violation[] {
  return [
    ...missedDeadlines(history, now),
    ...history.objects.flatMap((subject) => [
      ...needlessReads(history, subject),
      ...wrongWrites(history, subject),
    ]),
    ...history.probes
      .filter(({ failure }) => failure !== undefined)
      .map(({ rule, at, expected, failure }) => ({ rule, at, message: `expected ${expected}: ${failure}` })),
  ].toSorted((a, b) => a.at - b.at);
}

function missedDeadlines(history: History, now: number): Violation[] {
  return obligationsIn(history)
    .filter(({ metAt = now, deadline }) => metAt > deadline)
    .map(({ rule, object, what, due, deadline, metAt }) => ({
      rule,
      object,
      at: due,
      message: `${what} ${metAt ? `came ${metAt - deadline} ms after its deadline` : 'never reached the Secret'}`,
    }));
}

function needlessReads(history: History, subject: Subject): Violation[] {
  const own = about(history, subject.name);
  return reasonsFor(own, subject).flatMap((reason, index) => {
    const { object, at, number, by } = own.reads[index];
    const read = `read ${number} by ${by}`;
    if (reason === 'early') return { rule: 'early', object, at, message: `${read} came before its time` };
    if (reason === 'withdrawn')
      return {
        rule: 'withdrawn',
        object,
        at,
        message: `${read} served a request that was moved or cancelled`,
      };
    return reason === 'none' ? { rule: 'no reason', object, at, message: `nothing called for ${read}` } : [];
  });
}

function wrongWrites(history: History, subject: Subject): Violation[] {
  const { writes } = about(history, subject.name);
  const { reads } = about(history, headOf(history, subject).name);
  return writes.flatMap(({ object, at, read, version }, index) => {
    if (!reads.some((given) => given.number === read && given.version === version))
      return { rule: 'invented', object, at, message: `no read ${read} gave version ${version}` };
    const before = writes[index - 1]?.read ?? 0;
    return read < before
      ? { rule: 'overwritten', object, at, message: `read ${read} replaced read ${before}` }
      : [];
  });
}

function headOf(history: History, subject: Subject): Subject {
  const source = history.objects.find(({ name }) => name === subject.copies);
  return source ? headOf(history, source) : subject;
}
