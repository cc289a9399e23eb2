import { ANNOTATIONS, backendsOf, SyncFailure } from '@freshet/api';
import type { Lock } from '@freshet/bus';
import type { KubeClient } from '@freshet/kube';
import type { Outcome } from './outcome.ts';
import { intervalOf } from './schedule.ts';
import type { Snapshot } from './snapshot.ts';
import type { Providers } from './sources/providers.ts';
import { readSecretSources, readSources } from './sources/read.ts';
import { checkOwnership, ownedData } from './target/ownership.ts';
import { render } from './target/render.ts';
import { sealOf } from './target/seal.ts';
import { removeFormerTarget, writeTarget } from './target/write.ts';

export interface SyncTools {
  kube: KubeClient;
  providers: Providers;
  lock: Lock;
}

/**
 * One sync, stage by stage. Whatever can fail without a backend comes before the read, and whatever can fail
 * at all comes before the write, so a failure leaves the Secret as it was.
 */
export async function runSync(
  snapshot: Snapshot,
  { kube, providers, lock }: SyncTools,
): Promise<Outcome | 'overtaken'> {
  const { sync, target } = snapshot;
  try {
    checkNoRing(snapshot.ring());
    checkOwnership(sync, target);
    const sources = await readSources(snapshot, providers);
    const content = render(sync, sources);

    const written = lock.held ? await writeTarget(kube, sync, target, content) : 'overtaken';
    if (written === 'overtaken') return written;
    await removeFormerTarget(kube, sync);

    const backends = backendsOf(sync).flatMap((ref) => snapshot.backend(ref) ?? []);
    return {
      result: 'synced',
      written,
      ids: [...new Set(sources.flatMap(({ ids }) => ids ?? []))],
      deadlines: {
        interval: intervalOf(sync.spec, backends),
        refreshAt: sources.flatMap(({ refreshAt }) => refreshAt ?? []),
        expiresAt: sources.flatMap(({ expiresAt }) => expiresAt ?? []),
      },
    };
  } catch (error) {
    if (error instanceof SyncFailure) return { result: 'failed', failure: error };
    throw error;
  }
}

function checkNoRing(ring: readonly string[] | undefined): void {
  if (!ring) return;
  const path = [...ring, ring[0]].join(' <- ');
  throw new SyncFailure(
    'Cycle',
    `This Secret feeds itself; change a source or a target to break the ring ${path}`,
  );
}

/** Tells a label edit on a source Secret from a change of its values, where the difference is a backend read. */
export function sourcesGiveTheSame(snapshot: Snapshot): boolean {
  const { sync, target } = snapshot;
  const seal = target?.metadata.annotations?.[ANNOTATIONS.sourcesSeal];
  if (!target || !seal) return false;
  try {
    return seal === sealOf(sync, readSecretSources(snapshot), ownedData(sync, target));
  } catch (error) {
    if (error instanceof SyncFailure) return false;
    throw error;
  }
}
