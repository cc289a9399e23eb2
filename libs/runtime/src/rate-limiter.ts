/** Starts may bunch up by this much, since timers are too coarse to space each one. */
const BURST_MS = 20;

/** Keeps starts a fixed time apart. */
export class RateLimiter {
  #next = 0;

  constructor(private readonly gapMs: number) {}

  /** How long until the next start that nobody has reserved. */
  wait(): number {
    return Math.max(0, Math.ceil(this.#next - BURST_MS - performance.now()));
  }

  /** Takes that start, and says how long it is until then. */
  reserve(): number {
    const wait = this.wait();
    this.#next = Math.max(this.#next, performance.now()) + this.gapMs;
    return wait;
  }
}
