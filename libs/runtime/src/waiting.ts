import { setImmediate, setTimeout } from 'node:timers/promises';

/** Resolves after the time, or at once when the signal aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(Math.max(0, ms), undefined, { signal }).catch(() => {});
}

let turn: Promise<void> | undefined;

/**
 * Resolves once the event loop has handled all input that is ready. Everyone who waits goes on at the same moment,
 * so what they then send to one server takes one system call, and wakes that server once.
 */
export function endOfTurn(): Promise<void> {
  return (turn ??= setImmediate().then(() => (turn = undefined)));
}

/** Stops waiting after the time. The work itself goes on. */
export async function within<T>(ms: number, what: string, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_resolve, reject) => {
    timer = globalThis.setTimeout(() => reject(new Error(`${what} did not answer within ${ms} ms`)), ms);
  });
  return Promise.race([work, deadline]).finally(() => clearTimeout(timer));
}

/** Doubles from `firstMs` to `maxMs`, less up to a quarter so that replicas do not retry in step. */
export function backoff(failures: number, firstMs: number, maxMs: number): number {
  return Math.round(Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 - Math.random() / 4));
}

export interface RetryPolicy {
  forMs: number;
  /** How long to wait at least after this error, or undefined if another try cannot help. */
  pauseAfter(error: unknown): number | undefined;
}

/** Repeats an action that is safe to repeat, and throws its last error when the time is up. */
export async function retry<T>(policy: RetryPolicy, action: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + policy.forMs;
  for (let failures = 1; ; failures++) {
    try {
      return await action();
    } catch (error) {
      const atLeast = policy.pauseAfter(error);
      if (atLeast === undefined) throw error;
      const pause = Math.max(atLeast, backoff(failures, 100, 2000));
      if (performance.now() + pause > deadline) throw error;
      await sleep(pause);
    }
  }
}

/** Lets a loop sleep until something happens. A notification while nobody waits is kept for the next wait. */
export class Notifier {
  #isNotified = false;
  #wake: (() => void) | undefined;

  notify(): void {
    this.#isNotified = true;
    this.#wake?.();
  }

  async wait(atMostMs: number): Promise<void> {
    if (!this.#isNotified) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = globalThis.setTimeout(resolve, atMostMs);
      });
      clearTimeout(timer);
    }
    this.#isNotified = false;
  }
}
