import { isDeepStrictEqual } from 'node:util';
import { ANNOTATIONS, type Deadlines, intervalOf, SyncFailure } from '@freshet/api';
import type { Lock } from '@freshet/bus';
import type { KubeClient } from '@freshet/kube';
import type { Providers } from '../backends/providers.ts';
import { expiriesOf } from '../sources/expiries.ts';
import { type Contribution, readSecretSources, readSources } from '../sources/read.ts';
import { checkOwnership, ownedData, stampName } from '../target/ownership.ts';
import { render } from '../target/render.ts';
import { sealOf } from '../target/seal.ts';
import { shaperFor } from '../target/templates.ts';
import { writeTarget } from '../target/write.ts';
import type { Outcome } from './outcome.ts';
import type { Snapshot } from './snapshot.ts';

export interface SyncTools {
  kube: KubeClient;
  providers: Providers;
  lock: Pick<Lock, 'held'>;
  /** Must hold before new values are written. */
  confirm?: () => Promise<boolean>;
}

/**
 * One sync, stage by stage. Whatever can fail without a backend comes before the read, and whatever can fail
 * at all comes before the write, so a failure leaves the Secret as it was.
 */
export async function runSync(
  snapshot: Snapshot,
  { kube, providers, lock, confirm }: SyncTools,
): Promise<Outcome | 'overtaken'> {
  const { sync, target } = snapshot;
  try {
    checkNoCycle(snapshot.cycle());
    checkOwnership(sync, target);
    const shape = await shaperFor(sync);
    const sources = await readSources(snapshot, providers);
    const expiries = await expiriesOf(sync, sources);
    const content = render(sync, sources, expiries, shape);

    const isNews = (): boolean => !target || !isDeepStrictEqual(ownedData(sync, target), content.data);
    if (confirm && isNews() && !(await confirm())) return 'overtaken';
    const written = lock.held ? await writeTarget(kube, sync, target, content) : 'overtaken';
    if (written === 'overtaken') return written;

    const memos = sources.flatMap(({ identity, memo }) =>
      identity && memo ? [[identity, memo] as const] : [],
    );
    return {
      result: 'synced',
      written,
      expiresAt: content.expiresAt,
      warnings: content.warnings,
      followsCredentials: sources.some(({ endsWithCredentials }) => endsWithCredentials),
      deadlines: deadlinesOf(
        snapshot,
        sources.map((source, index) => ({ ...source, expiresAt: expiries[index] })),
      ),
      ids: [...new Set(sources.flatMap(({ ids }) => ids ?? []))],
      memos: memos.length > 0 ? Object.fromEntries(memos) : undefined,
    };
  } catch (error) {
    if (!(error instanceof SyncFailure)) throw error;
    // After a pause past the lock, a timeout is ours and not the backend's, and another has taken over.
    return lock.held ? { result: 'failed', failure: error } : 'overtaken';
  }
}

function checkNoCycle(cycle: readonly string[] | undefined): void {
  if (!cycle) return;
  const path = [...cycle, cycle[0]].join(' <- ');
  throw new SyncFailure(
    'Cycle',
    `This Secret feeds itself; change a source or a target to break the cycle ${path}`,
  );
}

// A Secret source's expiry is no deadline: reading it again cannot renew it, and its renewal will be seen.
function deadlinesOf(snapshot: Snapshot, sources: readonly Contribution[]): Deadlines {
  const fetched = sources.filter(({ source }) => !source.secret);
  const isLeased = fetched.some(({ issued, expiresAt }) => issued && expiresAt !== undefined);
  return {
    interval: intervalOf(snapshot.sync.spec, isLeased ? [] : snapshot.backends),
    refreshAt: fetched.flatMap(({ refreshAt }) => refreshAt ?? []),
    expiresAt: fetched.flatMap(({ expiresAt, isFinal }) => (isFinal ? [] : (expiresAt ?? []))),
  };
}

/** Tells a label edit on a source Secret from a change of its values, where the difference is a backend read. */
export async function sourcesGiveTheSame(snapshot: Snapshot): Promise<boolean> {
  const { sync, target } = snapshot;
  const seal = target?.metadata.annotations?.[stampName(sync, ANNOTATIONS.sourcesSeal)];
  if (!target || !seal) return false;
  try {
    return seal === sealOf(sync, await readSecretSources(snapshot), ownedData(sync, target));
  } catch (error) {
    if (error instanceof SyncFailure) return false;
    throw error;
  }
}
