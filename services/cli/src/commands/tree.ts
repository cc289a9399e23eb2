import { keyOf } from '@freshet/api';
import type { KubeValues } from '@freshet/kube/settings';
import { Cluster, unlessForbidden } from '../cluster.ts';
import { paint, print, printJson, relativeTime } from '../output/terminal.ts';
import { chainThrough, type Hop } from '../reports/chain.ts';
import { COLOURS } from '../reports/state.ts';
import { namedObject, type ScopeFlags } from '../scope.ts';

export interface TreeFlags extends ScopeFlags {
  json?: boolean;
}

export async function tree(text: string, flags: TreeFlags, kube: KubeValues): Promise<void> {
  const cluster = new Cluster(kube);
  const { name, ...scope } = namedObject(text, flags);
  const key = keyOf({ namespace: cluster.namespaceFor(scope), name });
  const everywhere = await cluster.syncs({ allNamespaces: true }).catch(unlessForbidden);
  if (!everywhere)
    process.stderr.write('Hops in other namespaces are not shown, since you may not list them.\n');
  const all = everywhere ?? (await cluster.syncs(scope));
  const subject = all.find(({ metadata }) => keyOf(metadata) === key);
  if (!subject) throw new Error(`no SecretSync ${key}; check the name and -n`);

  const now = Date.now();
  const origins = chainThrough(subject, all, now);
  if (flags.json) return printJson(origins, 2);
  for (const { source, copies } of origins) {
    print(paint(undefined, source));
    printHops(copies, '', now);
  }
}

function printHops(hops: readonly Hop[], indent: string, now: number): void {
  for (const [index, hop] of hops.entries()) {
    const isLast = index === hops.length - 1;
    print(
      `${indent}${isLast ? '└─' : '├─'} ${keyOf(hop)}  ${hop.repeated ? '(see above)' : describe(hop, now)}`,
    );
    printHops(hop.copies, indent + (isLast ? '   ' : '│  '), now);
  }
}

function describe(hop: Hop, now: number): string {
  const details = [
    hop.secret !== keyOf(hop) && `writes ${hop.secret}`,
    hop.lastSync && `read ${relativeTime(hop.lastSync, now)}`,
    hop.expiresAt && `expires ${relativeTime(hop.expiresAt, now)}`,
    hop.reason && hop.reason !== 'Synced' && `${hop.reason}: ${hop.message}`,
  ];
  return `${paint(COLOURS[hop.state], hop.state)}  ${paint(undefined, details.filter(Boolean).join(', '))}`.trimEnd();
}
