import { bookkeepingOf, type InputVersions, inputVersions, type SecretSync } from '@freshet/api';
import type { Work } from '@freshet/bus';
import type { Freshness } from '@freshet/kube';
import type { KnownTargets } from '../target/known.ts';
import type { LastWrite } from '../target/last-write.ts';
import { type AssumedTarget, type ClusterReader, Snapshot } from './snapshot.ts';

export interface Dependencies {
  snapshot: Snapshot;
  inputs: InputVersions;
  /** Set if the watcher's cache went into it. Asks the API server whether the backends are as the watcher said. */
  confirm?: () => Promise<boolean>;
  /** Set if the target was not read, because the watcher knows it as this write left it. */
  lastWrite?: LastWrite;
}

export interface DependencyTools {
  reader: (freshness: Freshness) => ClusterReader;
  targets: KnownTargets;
  /** This reader has the answers of the reads that were made ahead. */
  ahead?: ClusterReader;
}

/** Reads the objects that a SecretSync names, or goes by the watcher's cache where that is safe. */
export async function readDependencies(
  sync: SecretSync,
  { lane, ring, receivedAt: since }: Work & { receivedAt: number },
  { reader, targets, ahead }: DependencyTools,
): Promise<Dependencies> {
  const { seen, kept, suspension } = bookkeepingOf(sync.status);
  // Only in the changed lane does the watcher say whether there is a cycle.
  const cycleCandidates = lane === 'changed' ? ring : seen?.ring;
  const read = async (cluster: ClusterReader, assumed?: AssumedTarget): Promise<Dependencies> => {
    const snapshot = await Snapshot.take(cluster, sync, { cycleCandidates, assumed });
    return { snapshot, inputs: inputVersions(sync, snapshot) };
  };

  // Only a poll goes by the watcher's cache. A value with an expiry is probably issued by its read, so it does not.
  const trustsWatcher =
    lane === 'due' && !kept && !sync.status?.expiresAt && !sync.spec.sources.some(({ params }) => params);
  const lastWrite = trustsWatcher ? await targets.ifUntouched(sync) : undefined;
  const isKnown = lastWrite !== undefined || (!seen && (await targets.isAbsent(sync)));
  const assumed = isKnown ? { facts: lastWrite?.repeated.facts } : undefined;
  const found = await read(ahead ?? reader({ since, trustsWatcher }), assumed);
  // A shared copy may be older than the one that another syncer wrote the status from, and would pass for a change.
  if (suspension || (seen && !agree(seen, found.inputs))) return read(reader({ since: performance.now() }));
  const confirm = async (): Promise<boolean> =>
    agree(found.inputs, (await read(reader({ since }), assumed)).inputs);
  return trustsWatcher ? { ...found, confirm, lastWrite } : found;
}

function agree(known: InputVersions, { backends, credentials }: InputVersions): boolean {
  return known.backends === backends && (known.credentials ?? credentials) === credentials;
}
