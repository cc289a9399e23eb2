import { type BackendRef, backendOf, type Source, SyncFailure } from '@freshet/api';
import type { Allowance, Reading, Value } from '@freshet/backends';
import { type Data, type Extractor, extractorFor, labelled, labelOf } from '@freshet/content';
import type { Backpressure } from '@freshet/runtime';
import type { Providers } from '../backends/providers.ts';
import { planGenerated } from '../kept/generated.ts';
import type { Keeper } from '../kept/keeper.ts';
import { idOf } from '../kept/values.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { planKeyRead, planPrefixRead } from './plan.ts';
import { checkGrant, resolveBackend } from './resolve.ts';

/** A read that has passed every check. Reads with the same identity are made once. */
export interface PreparedRead {
  source: Source;
  label: string;
  identity: string;
  /** `issue`: it is known to make a new value. `keep`: it asks no backend. */
  kind: 'read' | 'issue' | 'keep';
  read(allowance: Allowance, backpressure: Backpressure): Promise<Reading>;
  extract(value: Value, allowance: Allowance): Data;
}

/** For any source but a Secret. */
export async function prepare(keeper: Keeper, source: Source): Promise<PreparedRead> {
  const ref = backendOf(keeper.snapshot.sync, source);
  const label = labelOf(keeper.snapshot.sync, source);
  try {
    const extract = await extractorFor(keeper.snapshot.sync, source);
    const own = { source, label, extract, identity: idOf(source) };
    if (ref) return await prepareBackendRead(keeper, ref, own);
    const { isNew, get } = planGenerated(keeper, source);
    return { ...own, kind: isNew ? 'issue' : 'keep', read: async () => ({ value: get(), issued: true }) };
  } catch (error) {
    // A login, or a look at Vault's mounts, can fail before there is anything to read.
    const backend = ref && keeper.snapshot.backend(ref);
    if (backend && error instanceof SyncFailure && error.reason !== 'SourceNotFound')
      keeper.tools.providers.report(keeper.snapshot, backend, error);
    throw labelled(label, error);
  }
}

async function prepareBackendRead(
  keeper: Keeper,
  ref: BackendRef,
  own: Omit<PreparedRead, 'kind' | 'read' | 'extract'> & { extract: Extractor },
): Promise<PreparedRead> {
  const { snapshot } = keeper;
  const { providers } = keeper.tools;
  const { source } = own;
  const { key = '', keyPrefix, params } = source;
  const backend = resolveBackend(snapshot, ref);
  const provider = await providers.of(snapshot, backend);
  const selected = provider.selectorFor?.({ params });
  const extract: PreparedRead['extract'] = (value, allowance) => own.extract(value, allowance, selected);

  const kept = keeper.treatmentOf(source).use === 'keep' ? keeper.readingOf(source) : undefined;
  if (kept) {
    await checkGrant(snapshot, backend, provider, source);
    // A backup may be older than the revocation of its lease. Asking about a lease cannot harm it, whoever's it is.
    const mayBeRevoked =
      source.lease?.revoke && !(idOf(source) in keeper.before.made) ? kept.lease : undefined;
    if (!mayBeRevoked || !(await provider.leases?.hasEnded(mayBeRevoked.handle)))
      return { ...own, extract, kind: 'keep', read: async () => kept };
  }
  const { identity, read } = await (keyPrefix === undefined
    ? planKeyRead(snapshot, backend, provider, source, keeper.values.issued.get(idOf(source))?.memo)
    : planPrefixRead(snapshot, backend, provider, source));
  const issues =
    keyPrefix === undefined && (keeper.hasIssued(source) || (await provider.issues?.({ key, params })));
  return {
    ...own,
    extract,
    identity,
    kind: issues ? 'issue' : 'read',
    read: (allowance, backpressure) => providers.observed(snapshot, backend, read(allowance, backpressure)),
  };
}

/** Whether a change of the grants leaves the object all of its sources. If that cannot be told, a sync will say why. */
export async function isGranted(snapshot: Snapshot, providers: Providers): Promise<boolean> {
  try {
    for (const source of snapshot.sync.spec.sources) {
      const ref = backendOf(snapshot.sync, source);
      const backend = ref && resolveBackend(snapshot, ref);
      if (backend) await checkGrant(snapshot, backend, await providers.of(snapshot, backend), source);
    }
    return true;
  } catch (error) {
    if (error instanceof SyncFailure) return false;
    throw error;
  }
}
