import { isDeepStrictEqual } from 'node:util';
import { HOUR, keyOf, nextSyncOf, SECOND, type SecretSync, type SecretSyncStatus } from '@freshet/api';
import { hasCode, isTooLarge, type KubeClient, SECRET_SYNCS } from '@freshet/kube';
import type { Result } from '@freshet/queue';
import { type Logger, Recent } from '@freshet/runtime';

const MAX_TRIES = 20;
const BLOATED_BYTES = 256 * 1024;
/** The longest that the queue's backoff keeps a retry waiting. */
const LONGEST_RETRY_MS = 15 * SECOND;

interface Unsaved {
  /** What the API server had when it refused. */
  stored: SecretSyncStatus | undefined;
  status: SecretSyncStatus;
}

/**
 * Writes statuses. One that the API server refuses stands in for the stored one until it is written. So the object
 * goes on serving requests and renewals meanwhile, and a retry of the write reads no backend.
 */
export class StatusStore {
  readonly #unsaved = new Recent<Unsaved>(HOUR);

  constructor(
    private readonly kube: Pick<KubeClient, 'get' | 'replaceStatus'>,
    private readonly log: Pick<Logger, 'error'>,
  ) {}

  /** The same object, unless a status for it is still owed. */
  withUnsavedStatus(sync: SecretSync): SecretSync {
    const unsaved = this.#unsaved.get(sync.metadata.uid);
    if (unsaved && isDeepStrictEqual(unsaved.stored, sync.status)) return { ...sync, status: unsaved.status };
    this.#unsaved.delete(sync.metadata.uid);
    return sync;
  }

  async save({ metadata, ...loaded }: SecretSync, status: SecretSyncStatus): Promise<Result> {
    const { stored } = this.#unsaved.get(metadata.uid) ?? { stored: loaded.status };
    try {
      const isSaved = await this.#write({ ...loaded, metadata, status: stored }, status);
      this.#unsaved.delete(metadata.uid);
      // Another status came first. The next delivery decides afresh, and most likely finds nothing to do.
      return isSaved ? 'done' : 'retry';
    } catch (error) {
      this.#unsaved.set(metadata.uid, { stored, status });
      this.log.error({ error, object: keyOf(metadata) }, 'cannot write a status; it will be tried again');
      // No timer is set for a status that is not stored, so the retry must not come after the next sync.
      const untilNextSync = (nextSyncOf(status) ?? Infinity) - Date.now();
      return untilNextSync < LONGEST_RETRY_MS ? { againInMs: Math.max(untilNextSync, SECOND) } : 'retry';
    }
  }

  // An edit of the object's labels or spec in the meantime costs another write, and no new read.
  async #write(basis: SecretSync, status: SecretSyncStatus): Promise<boolean> {
    let current = basis;
    for (let tries = 1; ; tries++) {
      try {
        await this.kube.replaceStatus(SECRET_SYNCS, current, status);
        return true;
      } catch (error) {
        if (hasCode(error, 404)) return true;
        // What we carried over from a status that someone has bloated leaves no room for ours. Start from none.
        if (isTooLarge(error) && Buffer.byteLength(JSON.stringify(current.status ?? {})) > BLOATED_BYTES) {
          await this.kube.replaceStatus(SECRET_SYNCS, current, {});
          return false;
        }
        if (!hasCode(error, 409) || tries === MAX_TRIES) throw error;
        const latest = await this.kube.get(SECRET_SYNCS, basis.metadata);
        if (latest?.metadata.uid !== basis.metadata.uid || !isDeepStrictEqual(latest.status, basis.status))
          return false;
        // Nobody else has written, so the 409 is a refusal and not a race.
        if (latest.metadata.resourceVersion === current.metadata.resourceVersion) throw error;
        current = latest;
      }
    }
  }
}
