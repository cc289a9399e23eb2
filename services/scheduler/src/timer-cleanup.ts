import { MINUTE, SECOND } from '@freshet/api';
import { type Service, sleep } from '@freshet/runtime';
import type { NextSyncs } from './next-syncs.ts';

/** A pass reads each timer and its announcement, and a stale timer does no harm while it waits. */
const CLEAN_EVERY_MS = 10 * MINUTE;

/** Removes stale timers at start-up and after an outage, which is when most appear, and at intervals for the rest. */
export async function cleanUpTimers(
  { log, stopping }: Service,
  nextSyncs: NextSyncs,
  isConnected: () => boolean,
): Promise<void> {
  for (let dueAt = 0; !stopping.aborted; await sleep(SECOND, stopping)) {
    if (!isConnected()) dueAt = 0;
    else if (performance.now() >= dueAt) {
      try {
        const count = await nextSyncs.removeStaleTimers();
        if (count > 0) log.info({ count }, 'removed stale timers');
        dueAt = performance.now() + CLEAN_EVERY_MS;
      } catch (error) {
        log.warn({ error }, 'cannot remove stale timers; trying again');
        dueAt = performance.now() + MINUTE / 4;
      }
    }
  }
}
