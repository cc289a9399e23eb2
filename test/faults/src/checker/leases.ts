import type { Fault } from '../history.ts';

const LOCK_MS = 10_000;

/** What became of the leases of a trial. A version is a resourceVersion of the object's target. */
export interface LeaseHistory {
  issued: { object: string; id: string; user: string; at: number; by: string }[];
  /** `version` and `holds` are of the target as the revocation set out for Vault. */
  revoked: { id: string; version: number; holds?: string }[];
  written: { object: string; user: string; version: number }[];
}

/** `live`: the leases that Vault still has, once all has settled. */
export function checkLeases(
  { issued, revoked, written }: LeaseHistory,
  live: string[],
  faults: Fault[],
): string[] {
  const usedAfterRevocation = revoked.flatMap(({ id, version, holds }) => {
    const { object, user } = issued.find((lease) => lease.id === id);
    const isWrittenLater = written.some((write) => write.user === user && write.version > version);
    return holds === user || isWrittenLater ? `revoked: ${object} holds ${user}, which Freshet revoked` : [];
  });

  const spent = new Set();
  const isExcused = ({ object, at, by }) =>
    faults.some((fault, index) => {
      const isNear = fault.start - LOCK_MS <= at && at <= fault.end + LOCK_MS;
      // Each crash may cost an object one lease. So may a lock that ran out while NATS was away.
      const strikes = fault.victim ? fault.victim === by : fault.kind.startsWith('nats-');
      return isNear && strikes && !spent.has(`${index} ${object}`) && spent.add(`${index} ${object}`);
    });
  const forgotten = issued
    .filter(
      ({ id, object, user }) =>
        live.includes(id) && written.findLast((write) => write.object === object)?.user !== user,
    )
    .filter((lease) => !isExcused(lease))
    .map(
      ({ object, user, at, by }) =>
        `forgotten: ${user}, issued to ${by} for ${object} at ${new Date(at).toISOString()}`,
    );
  return [...usedAfterRevocation, ...forgotten];
}
