import {
  type Backend,
  type BackendRef,
  backendOf,
  backendsOf,
  bookkeepingOf,
  DAY,
  expiryOf,
  intervalOf,
  isFailing,
  isSuspended,
  planNextRead,
  type SecretSync,
} from '@freshet/api';

export interface Cadence {
  /** The time between reads. Undefined where only events cause one. */
  everyMs?: number;
  readsPerDay: number;
}

/** How often an object reads its backends unasked. A keyPrefix counts as one read, though it makes one for each key. */
export function cadenceOf(sync: SecretSync, backend: (ref: BackendRef) => Backend | undefined): Cadence {
  const { metadata, spec, status } = sync;
  const reads = new Set(
    spec.sources.flatMap((source) => {
      const {
        select: _select,
        as: _as,
        rename: _rename,
        decode: _decode,
        optional: _optional,
        lease: _lease,
        ...read
      } = source;
      return backendOf(sync, source)
        ? JSON.stringify(Object.entries(read).toSorted(([a], [b]) => a.localeCompare(b)))
        : [];
    }),
  );
  const interval = intervalOf(
    spec,
    backendsOf(sync).flatMap((ref) => backend(ref) ?? []),
  );
  const { planned, attempt = 0, kept } = isFailing(status) ? {} : bookkeepingOf(status);
  // A lease that is being renewed is not read.
  if (kept?.renewal && planned === expiryOf(status)) return { readsPerDay: 0 };
  const poll = planNextRead({ uid: metadata.uid, began: attempt, ended: attempt, interval }).planned;
  // A read at any other time than the poll's follows an expiry, or the backend's refreshAt.
  const wait = planned === undefined || planned === poll ? interval : planned - attempt;
  const everyMs = isSuspended(sync) ? undefined : wait;
  return { everyMs, readsPerDay: everyMs ? (reads.size * DAY) / Math.max(everyMs, 1000) : 0 };
}
