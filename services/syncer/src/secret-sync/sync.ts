import { isDeepStrictEqual } from 'node:util';
import {
  ANNOTATIONS,
  type Deadlines,
  nextTimeOf,
  pollingOf,
  type SecretSync,
  SyncFailure,
} from '@freshet/api';
import type { Lock } from '@freshet/bus';
import { shaperFor } from '@freshet/content';
import type { KubeClient } from '@freshet/kube';
import { updateFinalizer } from '../kept/finalizer.ts';
import type { Keeper } from '../kept/keeper.ts';
import { expiriesOf } from '../sources/expiries.ts';
import { type Contribution, readSecretSources, readSources } from '../sources/read.ts';
import { checkOwnership, ownedData, stampName } from '../target/ownership.ts';
import { Overtaken } from '../target/refusal.ts';
import { render } from '../target/render.ts';
import { sealOf } from '../target/seal.ts';
import { writeTarget } from '../target/write.ts';
import type { Outcome } from './outcome.ts';
import type { Snapshot } from './snapshot.ts';

export interface SyncTools {
  kube: KubeClient;
  lock: Pick<Lock, 'held'>;
  /** Must hold before new values are written. */
  confirm?: () => Promise<boolean>;
}

/**
 * One sync, stage by stage. Whatever can fail without a backend comes before the read, and whatever can fail
 * at all comes before the write, so a failure leaves the Secret as it was.
 */
export async function runSync(
  keeper: Keeper,
  { kube, lock, confirm }: SyncTools,
): Promise<Outcome | 'overtaken'> {
  const { snapshot } = keeper;
  const { sync, target } = snapshot;
  try {
    checkNoCycle(snapshot.cycle());
    checkSchedule(sync);
    checkOwnership(sync, target);
    const shape = await shaperFor(sync);
    const { sources, expiries } = await readAndKeep(keeper);
    const content = render(sync, sources, expiries, shape);

    const isNews = (): boolean => !target || !isDeepStrictEqual(ownedData(sync, target), content.data);
    if ((confirm && isNews() && !(await confirm())) || !lock.held) return 'overtaken';
    const written = await writeTarget(kube, sync, target, content);
    const kept = sources.flatMap(({ source, issued }) => (issued ? source : []));
    keeper.noteWritten(kept, content.otherExpiry, written);

    const memos = sources.flatMap(({ identity, memo }) =>
      identity && memo ? [[identity, memo] as const] : [],
    );
    return {
      result: 'synced',
      written,
      expiresAt: content.expiresAt,
      warnings: content.warnings,
      followsCredentials: sources.some(({ endsWithCredentials }) => endsWithCredentials),
      deadlines: deadlinesOf(sources.map((source, index) => ({ ...source, expiresAt: expiries[index] }))),
      reads: sources.map(({ source, version, ids, issued, isUnkept }) => ({
        source,
        version,
        ids,
        issued,
        isUnkept,
      })),
      memos: memos.length > 0 ? Object.fromEntries(memos) : undefined,
    };
  } catch (error) {
    if (!(error instanceof SyncFailure || error instanceof Overtaken)) throw error;
    // After a pause past the lock, a timeout is ours and not the backend's, and another has taken over.
    return error instanceof SyncFailure && lock.held ? { result: 'failed', failure: error } : 'overtaken';
  }
}

/** What was issued is stored whatever else fails, so that no retry issues it again. */
async function readAndKeep(
  keeper: Keeper,
): Promise<{ sources: Contribution[]; expiries: (number | undefined)[] }> {
  const { sync } = keeper.snapshot;
  // A refusal is reported, and tried again, after the sync.
  await updateFinalizer(keeper).catch(() => {});
  try {
    const sources = await readSources(keeper);
    const expiries = await expiriesOf(sync, sources);
    keeper.noteExpiries(sync.spec.sources, expiries);
    return { sources, expiries };
  } finally {
    await keeper.save();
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

// The API server checks the form of a schedule, but not whether its day exists.
function checkSchedule({ spec }: SecretSync): void {
  const { cron } = pollingOf(spec, []);
  const next = cron && nextTimeOf(cron, Date.now());
  if (next?.ok === false) throw new SyncFailure('InvalidData', `refresh.${next.problem}`);
}

// A Secret source's expiry is no deadline: reading it again cannot renew it, and its renewal will be seen. A kept
// value has times of its own.
function deadlinesOf(sources: readonly Contribution[]): Deadlines {
  const stored = sources.filter(({ source, issued }) => !source.secret && !issued);
  return {
    refreshAt: stored.flatMap(({ refreshAt }) => refreshAt ?? []),
    expiresAt: stored.flatMap(({ expiresAt }) => expiresAt ?? []),
  };
}

/** Tells a label edit on a source Secret from a change of its values, where the difference is a backend read. */
export async function sourcesGiveTheSame(snapshot: Snapshot): Promise<boolean> {
  const { sync, target } = snapshot;
  const seal = target?.metadata.annotations?.[stampName(sync, ANNOTATIONS.sourcesSeal)];
  if (!target || !seal) return false;
  try {
    return seal === sealOf(ownedData(sync, target), await readSecretSources(snapshot), sync.metadata.uid);
  } catch (error) {
    if (error instanceof SyncFailure) return false;
    throw error;
  }
}
