import { HOUR, SECOND } from '@freshet/api';
import { StreamFullError } from '@freshet/bus';
import { backoff } from '@freshet/runtime';

/** How long after its time the message in NATS leaves a request to the job in Redis. */
const JOB_GRACE_MS = SECOND / 2;
export const ARM_AGAIN_MS = 10 * SECOND;

/** How long to put off a timed request. Each look adds its job again, since Redis can lose one without an error. */
export function untilNextLook(remainingMs: number, isArmed: boolean): number {
  return isArmed ? Math.min(remainingMs + JOB_GRACE_MS, HOUR) : Math.min(remainingMs, ARM_AGAIN_MS);
}

export function pauseForRoom(deliveries: number): number {
  return backoff(deliveries, SECOND / 2, 20 * SECOND);
}

export async function foundRoom(publishing: Promise<unknown>): Promise<boolean> {
  try {
    await publishing;
    return true;
  } catch (error) {
    if (error instanceof StreamFullError) return false;
    throw error;
  }
}
