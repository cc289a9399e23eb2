import { obligationsIn } from '../checker/obligations.ts';
import { reasonsFor } from '../checker/reasons.ts';
import { about, type History, wasMovedOrCancelled } from '../history.ts';
import type { Trend } from './growth.ts';

const figure = (value) => String(Math.round(value * 10) / 10);

function countsOf(words) {
  const count = (word) => words.filter((other) => other === word).length;
  return [...new Set(words)]
    .toSorted((a, b) => a.localeCompare(b))
    .map((word) => `${word} ${count(word)}`)
    .join(', ');
}

function spread(milliseconds) {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const at = (share) => figure(sorted[Math.floor(share * (sorted.length - 1))] / 1000);
  return `median ${at(0.5)} s, p99 ${at(0.99)} s, worst ${at(1)} s`;
}

export function summarize(history: History, recoveriesMs: number[], trends: Trend[]): string {
  const { objects, requests, reads, writes, faults, probes } = history;
  const obligations = obligationsIn(history);
  const met = obligations.filter(({ metAt }) => metAt !== undefined);
  const delays = (wanted) =>
    met.filter(({ rule }) => rule === wanted).map(({ due, metAt }) => Math.max(0, metAt - due));
  const acknowledged = requests.filter((request) => request.acknowledged);
  const reasons = objects.flatMap((subject) => reasonsFor(about(history, subject.name), subject));
  const changed = acknowledged.filter(wasMovedOrCancelled).length;
  const owed = obligations.filter(({ rule }) => rule === 'unserved').length;
  const row = (name, cells) => name.padEnd(40) + cells.map((cell) => cell.padStart(10)).join('');
  return [
    `Faults: ${faults.length} (${countsOf(faults.map(({ kind }) => kind))})`,
    `Requests: ${requests.length} sent, ${acknowledged.length} acknowledged, ${acknowledged.filter(({ at }) => at).length} of them timed`,
    `  ${delays('unserved').length} served, ${changed} moved or cancelled, ${acknowledged.length - changed - owed} excused by an emptied NATS`,
    `Reads: ${reads.length} (${countsOf(reasons)})`,
    `Versions of Secrets: ${writes.length}`,
    `Alarms raised as expected: ${probes.filter(({ rule, failure }) => rule === 'health' && !failure).length}`,
    `Request to Secret, outages included: ${spread(delays('unserved'))}`,
    `Lateness of scheduled syncs: ${spread(delays('late'))}`,
    `Last fault to convergence: ${spread(recoveriesMs)}`,
    '',
    row('Lowest in each third of the run', ['first', 'second', 'third', 'peak']),
    ...trends.map(
      ({ name, floors, peak, grows }) => row(name, [...floors, peak].map(figure)) + (grows ? '  GROWS' : ''),
    ),
  ].join('\n');
}
