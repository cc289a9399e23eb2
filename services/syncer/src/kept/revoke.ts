import { backendOf, earliest, MINUTE, type Owed, SECOND, SyncFailure } from '@freshet/api';
import { providerNameOf } from '@freshet/backends';
import { unfinishedRollouts } from '../delivery/workloads.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { resolveBackend } from '../sources/resolve.ts';
import type { Keeper } from './keeper.ts';
import { MAX_LEASES } from './summary.ts';
import { digestOf, idOf, type ReplacedLease } from './values.ts';

/** The replaced leases that Freshet may end. Two spellings of a key share one, which the other may still use. */
export function revocable(keeper: Keeper): ReplacedLease[] {
  const { values } = keeper;
  const inUse = new Set([...values.issued.values()].map(({ lease }) => lease?.handle));
  return values.replaced.filter((lease) => !inUse.has(lease.handle) && keeper.isVouched(lease));
}

/** Drops the leases that have run out, and those whose source no longer asks for revocation. */
export function pruneReplaced({ values, snapshot }: Keeper, now: number): void {
  const isWanted = ({ source: id }: ReplacedLease): boolean => {
    const sources = snapshot.sync.spec.sources.filter((source) => idOf(source) === id);
    return sources.length === 0 || sources.some(({ lease }) => lease?.revoke);
  };
  values.replaced = values.replaced
    .filter((lease) => lease.endsAt > now && isWanted(lease))
    .slice(-MAX_LEASES);
}

/**
 * Ends each replaced lease `revokeAfter` after it has left the target and the pods. `issuers` has their backends.
 * Resolves with when to look again, and with what that waits for.
 */
export async function revokeDue(
  keeper: Keeper,
  issuers: Snapshot,
  isRestartOwed: boolean,
): Promise<{ next?: Owed; waitsFor?: string }> {
  const { book, tools, snapshot } = keeper;
  const known = book.revokeAt ?? {};
  const leases = revocable(keeper).filter((lease) => keeper.isWritten || digestOf(lease) in known);
  const revokeAt = Object.fromEntries(leases.map(digestOf).map((digest) => [digest, known[digest] ?? null]));
  book.revokeAt = revokeAt;
  if (leases.length === 0) return {};

  // An owed restart has its own timer, and revocation is considered again when that fires.
  if (isRestartOwed) return {};
  const unfinished = await unfinishedRollouts(tools.kube, snapshot.sync);
  if (unfinished.length > 0) {
    // Nothing tells of a rollout's end. Each wait is a quarter of the time so far, so a blocked one costs little.
    const tries = (book.cleanup?.tries ?? 0) + 1;
    const at = Date.now() + Math.ceil(Math.min(SECOND * 1.25 ** tries, MINUTE));
    return { next: { at, tries }, waitsFor: unfinished.join(', ') };
  }

  for (const lease of leases) revokeAt[digestOf(lease)] ??= Math.ceil(Date.now() + lease.revokeAfterMs);
  const timeOf = (lease: ReplacedLease): number => revokeAt[digestOf(lease)] ?? Infinity;
  const due = leases.filter((lease) => timeOf(lease) <= Date.now());
  await revokeAll(keeper, issuers, due);
  const at = earliest(leases.filter((lease) => !due.includes(lease)).map(timeOf));
  return { next: at === undefined ? undefined : { at, tries: 0 } };
}

/** Tries the leases of every backend, and then fails if any is left. A failure that may pass comes first. */
export async function revokeAll(
  { values, tools }: Keeper,
  issuers: Snapshot,
  leases: ReplacedLease[],
): Promise<void> {
  const failures = new Map<string, SyncFailure>();
  for (const lease of leases) {
    const issuer = JSON.stringify(lease.issuer);
    if (failures.get(issuer)?.needsPerson === false) continue;
    try {
      const backend = resolveBackend(issuers, backendOf(issuers.sync, lease.issuer) ?? { name: '' });
      await (await tools.providers.of(issuers, backend)).leases?.revoke(lease.handle);
      tools.metrics.revoked.inc({ provider: providerNameOf(backend.spec) });
      values.replaced = values.replaced.filter((other) => other !== lease);
    } catch (error) {
      if (!(error instanceof SyncFailure)) throw error;
      failures.set(issuer, error);
    }
  }
  const [failure] = [...failures.values()].toSorted((a, b) => Number(a.needsPerson) - Number(b.needsPerson));
  if (!failure) return;
  const { reason, message, retryAfterMs, needsPerson } = failure;
  throw new SyncFailure(reason, `A lease was not revoked: ${message}`, retryAfterMs, needsPerson);
}
