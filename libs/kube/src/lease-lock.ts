import { type ObjectRef, SECOND } from '@freshet/api';
import type { Logger } from '@freshet/runtime';
import type { KubeClient } from './client.ts';
import { Informer } from './informer.ts';
import { type Lease, LEASES, pathOf } from './resources.ts';

/** Half of the time that a leader may go without a renewal, so that one dead connection does not use up all of it. */
export const LEASE_CALL_TIMEOUT_MS = 6 * SECOND;

/** What an election needs of the API server. */
export interface LeaseLock {
  read(): Promise<Lease | undefined>;
  /** Fails with 409 unless `current` still is. Without `current` it creates the Lease. */
  write(current: Lease | undefined, spec: Lease['spec']): Promise<Lease>;
  /** Reports each version until the signal aborts, and undefined for a deletion. */
  watch(onChange: (lease: Lease | undefined) => void, signal: AbortSignal): void;
}

export function leaseLock(kube: KubeClient, log: Logger, ref: ObjectRef): LeaseLock {
  const { namespace, name } = ref;
  const deadlineMs = LEASE_CALL_TIMEOUT_MS;
  return {
    read: () => kube.get(LEASES, ref, { deadlineMs }),
    write: (current, spec) =>
      current
        ? kube.update(LEASES, { ...current, spec }, deadlineMs)
        : kube.call('POST', pathOf(LEASES, { namespace }), { body: { metadata: ref, spec }, deadlineMs }),
    watch: (onChange, signal) =>
      void new Informer(kube, log, {
        resource: LEASES,
        namespace,
        fieldSelector: `metadata.name=${name}`,
        keep: (lease) => lease,
        onChange: (_key, lease) => onChange(lease),
      }).run(signal),
  };
}
