import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long one call to JetStream may take. */
export const ATTEMPT_MS = 2000;
/** How long to keep trying by default while NATS is away. */
export const RETRY_FOR_MS = 10_000;
const PAUSE_MS = 250;

export interface Retrying {
  /** No attempt but the first begins later than this. */
  timeoutMs?: number;
  /** Ends it at once, also during an attempt. */
  signal?: AbortSignal;
}

export async function retry<T>(
  attempt: () => Promise<T>,
  isTransient: (error: unknown) => boolean,
  { timeoutMs = RETRY_FOR_MS, signal }: Retrying,
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await abortable(attempt(), signal);
    } catch (error) {
      if (!isTransient(error) || performance.now() + PAUSE_MS > deadline) throw error;
    }
    await abortable(sleep(PAUSE_MS), signal);
  }
}

function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = signal && addAbortListener(signal, () => reject(signal.reason as Error));
    void work.then(resolve, reject).finally(() => listener?.[Symbol.dispose]());
  });
}

/** Waits for the work, but no longer than this. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
