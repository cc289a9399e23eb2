import { isDeepStrictEqual } from 'node:util';
import {
  bookkeepingOf,
  HOUR,
  keyOf,
  nextSyncOf,
  SECOND,
  type SecretSync,
  type SecretSyncStatus,
} from '@freshet/api';
import { OUTAGE_TIMEOUT_MS } from '@freshet/engine';
import { hasCode, isOutage, isTooLarge, type KubeClient, SECRET_SYNCS } from '@freshet/kube';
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
    private readonly kube: KubeClient,
    private readonly log: Pick<Logger, 'error'>,
  ) {}

  /** The same object, unless a status for it is still owed. */
  withUnsavedStatus(sync: SecretSync): SecretSync {
    const unsaved = this.#unsaved.get(sync.metadata.uid);
    if (unsaved && isSameState(unsaved.stored, sync.status)) return { ...sync, status: unsaved.status };
    this.#unsaved.delete(sync.metadata.uid);
    return sync;
  }

  async save({ metadata, ...loaded }: SecretSync, newest: SecretSyncStatus): Promise<Result> {
    const unsaved = this.#unsaved.get(metadata.uid);
    const { stored } = unsaved ?? { stored: loaded.status };
    // The watcher has yet to hear of the ids that an unsaved status reported.
    const { idsSince } = bookkeepingOf(unsaved?.status);
    const status = idsSince ? { ...newest, internal: { ...bookkeepingOf(newest), idsSince } } : newest;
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
        const mayBeOutage = isOutage(error) && tries === 1;
        if (!(mayBeOutage || hasCode(error, 409)) || tries === MAX_TRIES) throw error;
        // The read waits out an outage, since another syncer would have to read the backend again.
        const latest = await this.kube.withRetries(OUTAGE_TIMEOUT_MS).get(SECRET_SYNCS, basis.metadata);
        if (latest?.metadata.uid !== basis.metadata.uid || !isSameState(latest.status, basis.status))
          return false;
        // Nobody else has written, so the 409 is a refusal and not a race.
        if (!mayBeOutage && latest.metadata.resourceVersion === current.metadata.resourceVersion) throw error;
        current = latest;
      }
    }
  }
}

/** The report of an expiry changes only the conditions, and every later status repeats it. */
function isSameState(a: SecretSyncStatus | undefined, b: SecretSyncStatus | undefined): boolean {
  return isDeepStrictEqual(a?.internal, b?.internal);
}
