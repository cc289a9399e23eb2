import { setImmediate } from 'node:timers/promises';
import type { Clock } from './clock.ts';

/** A clock for tests, which stands still until it is advanced. */
export class ManualClock implements Clock {
  readonly #timers = new Set<{ at: number; callback: () => void }>();
  #elapsed = 0;

  constructor(private readonly start = Date.parse('2027-01-05T03:00:00Z')) {}

  now(): number {
    return this.start + this.#elapsed;
  }

  monotonic(): number {
    return this.#elapsed;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.#elapsed + Math.max(0, ms), callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Fires the timers in order, and lets pending promises settle before and after each. */
  async advance(ms = 0): Promise<void> {
    const end = this.#elapsed + ms;
    for (;;) {
      await setImmediate();
      const [timer] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      this.#elapsed = timer?.at ?? end;
      if (!timer) return;
      this.#timers.delete(timer);
      timer.callback();
    }
  }
}
