/** Time as a dependency, so that a test can pass in one that it moves by hand. */
export interface Clock {
  /** Epoch milliseconds. It jumps when the machine's clock is set. */
  now(): number;
  /** Milliseconds that never jump, for measuring how long something takes. */
  monotonic(): number;
  /** Calls back once after the time. Returns the function that cancels that. */
  after(ms: number, callback: () => void): () => void;
}

/** Node fires a longer timeout at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, MAX_TIMEOUT_MS));
    return () => clearTimeout(timer);
  },
};
