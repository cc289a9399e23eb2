import type { KubeValues } from '@freshet/kube/settings';
import { Cluster } from '../cluster.ts';
import { print, printJson, printTable, relativeTime } from '../output/terminal.ts';
import { byUrgency, COLOURS, needsAttention, STATES, summarize, type Summary } from '../reports/state.ts';
import { namedObject, type ScopeFlags } from '../scope.ts';

export interface StatusFlags extends ScopeFlags {
  json?: boolean;
}

export async function status(
  name: string | undefined,
  flags: StatusFlags,
  kube: KubeValues,
): Promise<number> {
  const cluster = new Cluster(kube);
  const object = name === undefined ? undefined : namedObject(name, flags);
  const scope = { ...flags, namespace: object?.namespace ?? flags.namespace };
  const syncs = (await cluster.syncs(scope)).filter(
    ({ metadata }) => !object || metadata.name === object.name,
  );
  const where = cluster.namespaceFor(scope) ?? 'any namespace';
  if (object && syncs.length === 0)
    throw new Error(`no SecretSync ${object.name} in ${where}; check the name and -n`);

  const now = Date.now();
  const summaries = syncs.map((sync) => summarize(sync, now)).toSorted(byUrgency);
  if (flags.json) {
    printJson(summaries, 2);
  } else if (summaries.length === 0) {
    process.stderr.write(`No SecretSyncs in ${where}.\n`);
  } else {
    const rows = summaries.map((summary) => [
      summary.namespace,
      summary.name,
      { text: summary.state, colour: COLOURS[summary.state] },
      ...[summary.lastSync, summary.nextSync, summary.expiresAt].map((time) => relativeTime(time, now)),
      remarkOn(summary, now),
    ]);
    printTable(['NAMESPACE', 'NAME', 'STATE', 'LAST SYNC', 'NEXT SYNC', 'EXPIRES', 'MESSAGE'], rows);
    const counts = STATES.map(
      (state) => [summaries.filter((summary) => summary.state === state).length, state] as const,
    );
    print(`\n${counts.flatMap(([count, state]) => (count > 0 ? `${count} ${state}` : [])).join(', ')}`);
  }
  return summaries.some(needsAttention) ? 1 : 0;
}

function remarkOn({ reason, message = '', nextRenewal }: Summary, now: number): string {
  if (reason && reason !== 'Synced') return `${reason}: ${message}`;
  const [, warnings] = /^Secret \S+ is up to date\. (.*)$/s.exec(message) ?? [];
  const renewal = nextRenewal && `Lease renewal ${relativeTime(nextRenewal, now)}`;
  return [renewal, warnings].filter(Boolean).join('. ');
}
