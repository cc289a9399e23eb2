import { backendOf, earliest, planRetry, quote, type Source, SyncFailure } from '@freshet/api';
import { type Lease, providerNameOf, type Renewal } from '@freshet/backends';
import { checkGrant, resolveBackend } from '../sources/resolve.ts';
import type { Keeper } from './keeper.ts';
import { idOf, type Issued } from './values.ts';

/** Renews the leases that are due. One that cannot be renewed is marked for replacement, in time. */
export async function renewLeases(keeper: Keeper): Promise<void> {
  const { book, values, snapshot } = keeper;
  const retryTimes: number[] = [];
  const retry = planRetry(snapshot.sync.metadata.uid, book.renewal, Date.now());
  const tried = new Set<Issued>();

  for (const source of snapshot.sync.spec.sources) {
    const issued = values.issued.get(idOf(source));
    const now = Date.now();
    const { renewAt = Infinity } = keeper.treatmentOf(source, now);
    if (!issued?.lease || renewAt > now || tried.has(issued)) continue;
    tried.add(issued);
    const { lease } = issued;
    // This goes into the status, since the kept Secret may be what cannot be written.
    const giveUp = (): void => {
      book.unrenewable = { ...book.unrenewable, [idOf(source)]: issued.madeAt };
    };
    let note: string | undefined;
    try {
      const renewal = await renew(keeper, source, lease);
      if (renewal) Object.assign(issued, afterRenewal(renewal, now));
      else giveUp();
      note = renewal?.warning;
    } catch (error) {
      if (!(error instanceof SyncFailure)) throw error;
      // Half of the time that was left is kept for the replacement.
      const lastTry = Math.floor((renewAt + (issued.expiresAt ?? now)) / 2);
      if (error.reason === 'Denied' || Date.now() >= lastTry) giveUp();
      else retryTimes.push(Math.min(retry.at, lastTry));
      note = `its lease was not renewed: ${error.message}`;
    }
    book.notes = { ...book.notes, [idOf(source)]: note && `Key ${quote(source.key ?? '')}: ${note}` };
  }

  const at = earliest(retryTimes);
  // Until the renewals are stored, they have to be made again.
  book.renewal = retry;
  await keeper.save();
  book.renewal = at === undefined ? { at: Date.now(), tries: 0 } : { ...retry, at };
}

async function renew(
  { snapshot, tools }: Keeper,
  source: Source,
  lease: Lease,
): Promise<Renewal | undefined> {
  const backend = resolveBackend(snapshot, backendOf(snapshot.sync, source) ?? { name: '' });
  const provider = await tools.providers.of(snapshot, backend);
  await checkGrant(snapshot, backend, provider, source);
  const renewal = await provider.leases?.renew(lease);
  if (renewal) tools.metrics.renewed.inc({ provider: providerNameOf(backend.spec) });
  return renewal;
}

function afterRenewal({ lease, replaceAt }: Renewal, renewedAt: number): Partial<Issued> {
  const expiresAt = earliest([lease.endsAt, lease.loginEndsAt]);
  return { lease, replaceAt, renewedAt, expiresAt, refreshAt: undefined, isFinal: undefined };
}
