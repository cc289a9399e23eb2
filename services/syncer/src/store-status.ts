import { isDeepStrictEqual } from 'node:util';
import type { SecretSync, SecretSyncStatus } from '@freshet/api';
import { hasCode, type KubeClient, SECRET_SYNCS } from '@freshet/kube';

const MAX_TRIES = 20;

/**
 * Writes a status that was derived from `sync`. An edit of the object's labels or spec in the meantime costs
 * another write and no new read. False if another status came first, in which case ours rests on stale facts.
 */
export async function storeStatus(
  kube: KubeClient,
  sync: SecretSync,
  status: SecretSyncStatus,
): Promise<boolean> {
  let current = sync;
  for (let tries = 1; ; tries++) {
    try {
      await kube.replaceStatus(SECRET_SYNCS, current, status);
      return true;
    } catch (error) {
      if (hasCode(error, 404)) return true;
      if (!hasCode(error, 409) || tries === MAX_TRIES) throw error;
    }
    const latest = await kube.get(SECRET_SYNCS, sync.metadata);
    if (latest?.metadata.uid !== sync.metadata.uid || !isDeepStrictEqual(latest.status, sync.status))
      return false;
    current = latest;
  }
}
