import { isDeepStrictEqual } from 'node:util';
import {
  ANNOTATIONS,
  type Deadlines,
  isInCluster,
  isTargetDeleted,
  isWatched,
  nextTimeOf,
  pollingOf,
  type Secret,
  type SecretSync,
  SyncFailure,
  targetOf,
  type TargetTemplate,
  templatesOf,
} from '@freshet/api';
import type { Lock } from '@freshet/bus';
import { actionFor, shaperFor } from '@freshet/content';
import { type KubeClient, resourceOf } from '@freshet/kube';
import type { Backpressure } from '@freshet/runtime';
import { updateFinalizer } from '../kept/finalizer.ts';
import type { Keeper } from '../kept/keeper.ts';
import { expiriesOf } from '../sources/expiries.ts';
import { type Contribution, readSecretSources, readSources } from '../sources/read.ts';
import { checkNotRefused } from '../sources/resolve.ts';
import { readTemplates } from '../sources/templates.ts';
import { deleteTarget } from '../target/delete.ts';
import type { KnownTargets } from '../target/known.ts';
import type { LastWrite } from '../target/last-write.ts';
import { checkOwnership, ownedData, stampName } from '../target/ownership.ts';
import { Overtaken } from '../target/refusal.ts';
import { type Content, render } from '../target/render.ts';
import { mayHaveSeals, sourcesSealOf } from '../target/seal.ts';
import { writeTarget, type Written } from '../target/write.ts';
import type { Outcome } from './outcome.ts';
import type { Snapshot } from './snapshot.ts';

export interface SyncTools {
  kube: KubeClient;
  targets: KnownTargets;
  lock: Pick<Lock, 'held'>;
  backpressure: Backpressure;
  /** Must hold before new values are written. */
  confirm?: () => Promise<boolean>;
  /** If this is set, the snapshot has not read the target. */
  lastWrite?: LastWrite;
}

/**
 * One sync, stage by stage. Whatever can fail without a backend comes before the read, and whatever can fail
 * at all comes before the write, so a failure leaves the Secret as it was.
 */
export async function runSync(keeper: Keeper, tools: SyncTools): Promise<Outcome | 'overtaken'> {
  const { snapshot } = keeper;
  const { sync, target } = snapshot;
  try {
    checkNoCycle(sync, snapshot.cycle());
    checkSchedule(sync);
    checkNotRefused(snapshot);
    if (!tools.lastWrite) checkOwnership(sync, target);
    const fetched = readTemplates(snapshot);
    const templates = templatesOf(sync, fetched);
    const shape = await shaperFor(sync, templates);
    const { sources, expiries } = await readAndKeep(keeper, templates, tools.backpressure);
    const content =
      actionFor(sync, sources) === 'Write' ? render(sync, sources, expiries, shape, fetched) : undefined;

    const written = await write(snapshot, content, tools);
    const kept = sources.flatMap(({ source, issued }) => (issued ? source : []));
    keeper.noteWritten(kept, content?.otherExpiry, written);

    const memos = sources.flatMap(({ identity, memo }) =>
      identity && memo ? [[identity, memo] as const] : [],
    );
    return {
      result: 'synced',
      written,
      // Without a Secret only an issued value can expire, and its expiry is when it is read again.
      expiresAt: content ? content.expiresAt : keeper.expiresAt,
      warnings: content?.warnings ?? [],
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
    return error instanceof SyncFailure && tools.lock.held
      ? { result: 'failed', failure: error }
      : 'overtaken';
  }
}

/** `content` is undefined if there is to be no Secret. */
async function write(snapshot: Snapshot, content: Content | undefined, tools: SyncTools): Promise<Written> {
  const { kube, targets, lock, confirm, lastWrite } = tools;
  const { sync } = snapshot;
  if (content && lock.held && lastWrite?.wrote(sync, content)) return lastWrite.repeated;

  targets.forget(sync);
  const target = lastWrite ? await readAsLeftBy(lastWrite, sync, tools) : snapshot.target;
  if ((confirm && isNews(sync, target, content) && !(await confirm())) || !lock.held) throw new Overtaken();
  const written = await (content
    ? writeTarget(kube, sync, target, content)
    : deleteTarget(kube, sync, target));
  targets.remember(sync, content, written);
  return written;
}

// The sources have been read by now, so this read will do only if it shows what an earlier one would have.
async function readAsLeftBy(
  lastWrite: LastWrite,
  sync: SecretSync,
  { kube, backpressure }: SyncTools,
): Promise<Secret> {
  const ref = targetOf(sync);
  const target = await kube.get(resourceOf(ref), ref, { backpressure });
  if (!target || !lastWrite.isIntactIn(sync, target)) throw new Overtaken();
  checkOwnership(sync, target);
  return target;
}

function isNews(sync: SecretSync, target: Secret | undefined, content: Content | undefined): boolean {
  if (!target || !content) return Boolean(target) !== Boolean(content);
  const differs = (part: 'labels' | 'annotations'): boolean =>
    Object.entries(content[part]).some(([key, text]) => target.metadata[part]?.[key] !== text);
  return (
    !isDeepStrictEqual(ownedData(sync, target), content.data) || differs('labels') || differs('annotations')
  );
}

/** What was issued is stored whatever else fails, so that no retry issues it again. */
async function readAndKeep(
  keeper: Keeper,
  templates: TargetTemplate[],
  backpressure: Backpressure,
): Promise<{ sources: Contribution[]; expiries: (number | undefined)[] }> {
  const { sync } = keeper.snapshot;
  // A refusal is reported, and tried again, after the sync.
  await updateFinalizer(keeper).catch(() => {});
  try {
    const sources = await readSources(keeper, backpressure);
    const expiries = await expiriesOf(sync, sources, templates);
    keeper.noteExpiries(sync.spec.sources, expiries);
    return { sources, expiries };
  } finally {
    await keeper.save();
  }
}

export function checkNoCycle(sync: SecretSync, cycle: readonly string[] | undefined): void {
  if (!cycle) return;
  const path = [...cycle, cycle[0]].join(' <- ');
  throw new SyncFailure(
    'Cycle',
    `This ${targetOf(sync).kind} feeds itself; change a source or a target to break the cycle ${path}`,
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
  const stored = sources.filter(({ source, issued }) => !isInCluster(source) && !issued);
  return {
    refreshAt: stored.flatMap(({ refreshAt }) => refreshAt ?? []),
    expiresAt: stored.flatMap(({ expiresAt }) => expiresAt ?? []),
  };
}

/** Tells a label edit on a source Secret from a change of its values, where the difference is a backend read. */
export async function sourcesGiveTheSame(snapshot: Snapshot): Promise<boolean> {
  const { sync, target } = snapshot;
  const seal = target?.metadata.annotations?.[stampName(sync, ANNOTATIONS.sourcesSeal)];
  if (target ? !seal || !mayHaveSeals(sync) : !isTargetDeleted(sync.status)) return false;
  try {
    checkNotRefused(snapshot);
    const copied = await readSecretSources(snapshot, sync.spec.sources.filter(isWatched));
    if (!target) return copied.every(({ data }) => data.size === 0);
    return seal === sourcesSealOf(sync, ownedData(sync, target), copied, readTemplates(snapshot));
  } catch (error) {
    if (error instanceof SyncFailure) return false;
    throw error;
  }
}
