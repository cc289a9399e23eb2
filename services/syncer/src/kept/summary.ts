import { earliest, type KeptStatus } from '@freshet/api';
import type { Keeper } from './keeper.ts';
import { digestOf, idOf } from './values.ts';

/** Enough for the leases that wait to be revoked after a request each second for the default ten minutes. */
export const MAX_LEASES = 1000;

/** What the status is to know of the kept values. Undefined for an object that has none. */
export function summaryOf(keeper: Keeper, now: number): KeptStatus | undefined {
  const { values, book, snapshot } = keeper;
  const { sources } = snapshot.sync.spec;
  const current = [...values.issued, ...values.generated].map(([id, { madeAt }]) => [id, madeAt] as const);
  const made = { ...book.made };
  for (const [id, madeAt] of current) made[id] = Math.max(made[id] ?? 0, madeAt);
  if (Object.keys(made).length + values.replaced.length === 0 && !book.cleanup) return undefined;

  const treatments = sources.map((source) => keeper.treatmentOf(source, now));
  const renewAt = earliest(treatments.map((treatment) => treatment.renewAt));
  // A value that is lost is replaced when it would have been renewed or replaced.
  const isLost = sources.map(idOf).some((id) => id in book.written && !current.some(([kept]) => kept === id));
  const lostAt = isLost ? earliest([book.replaceAt, book.renewal?.at]) : undefined;
  const retry = book.renewal?.tries ? book.renewal : { at: 0, tries: 0 };

  const inUse = [...values.issued.values()].flatMap(({ issuer, lease }) =>
    lease ? { issuer, ...lease } : [],
  );
  const leases = [...values.replaced, ...inUse].filter((lease) => keeper.isVouched(lease)).map(digestOf);
  const isRenewed = (topic: string): boolean =>
    sources.some((source) => source.lease?.renew && idOf(source) === topic);
  const notes = Object.entries(book.notes ?? {}).filter(
    ([topic, text]) => text && (topic === 'cleanup' || isRenewed(topic)),
  );
  return {
    ...book,
    made,
    // This syncer does not see a lease that another holds in memory.
    leases: [...new Set([...(book.isHeld ? book.leases : []), ...leases])].slice(-2 * MAX_LEASES),
    replaceAt: earliest([lostAt, ...treatments.map((treatment) => treatment.replaceAt)]),
    renewal: renewAt === undefined ? undefined : { at: Math.max(renewAt, retry.at), tries: retry.tries },
    notes: notes.length > 0 ? Object.fromEntries(notes) : undefined,
  };
}
