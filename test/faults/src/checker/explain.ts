import { about, type History } from '../history.ts';
import type { Violation } from './check.ts';

const SHOWN = 5;
const CONTEXT_MS = 45_000;

/** The first violations, each amid what happened to its object and the faults of that time. */
export function explain(history: History, violations: readonly Violation[]): string {
  const origin = history.reads[0]?.at ?? 0;
  const time = (at) => `${((at - origin) / 1000).toFixed(3)} s`;
  const accounts = violations.slice(0, SHOWN).map(({ rule, object = '', at, message }) => {
    const { requests, reads, writes, reports, faults } = about(history, object);
    const lines = [
      ...faults.flatMap(({ kind, victim = '', start, end }) => [
        [start, `FAULT ${kind} ${victim}`],
        [end, `end of ${kind}`],
      ]),
      ...requests.map((request) => [
        request.sent,
        `request ${request.id}${request.at ? ` for ${time(request.at)}` : ''}${request.acknowledged ? '' : ', not acknowledged'}`,
      ]),
      ...requests.flatMap(({ id, changes = [] }) =>
        changes.map(({ sent }) => [sent, `move or cancel of ${id}`]),
      ),
      ...reads.map((read) => [read.at, `read ${read.number} by ${read.by} gives version ${read.version}`]),
      ...writes.map((write) => [write.at, `Secret holds read ${write.read}, as revision ${write.revision}`]),
      ...reports.map((report) => [report.at, `status has revision ${report.revision}`]),
      [at, '<<< here'],
    ]
      .filter(([when]) => Math.abs(when - at) <= CONTEXT_MS)
      .toSorted(([a], [b]) => a - b)
      .map(([when, text]) => `${time(when).padStart(12)}  ${text}`);
    return [`${rule}: ${object} at ${new Date(at).toISOString()}: ${message}`, ...lines].join('\n');
  });
  return [`${violations.length} violations`, ...accounts].join('\n\n');
}
