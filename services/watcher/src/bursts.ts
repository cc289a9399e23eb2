const WINDOW_MS = 250;
const BURST_SIZE = 10;

/** Notices an object that is being requested faster than anyone could want it read. */
export class Bursts {
  #current = new Map<string, number>();
  #previous = new Map<string, number>();
  #window = 0;

  /** Counts one request, and says whether it is part of a burst. */
  count(key: string, now: number): boolean {
    const window = Math.floor(now / WINDOW_MS);
    if (window > this.#window) {
      this.#previous = window === this.#window + 1 ? this.#current : new Map<string, number>();
      this.#current = new Map();
      this.#window = window;
    }
    const count = (this.#current.get(key) ?? 0) + 1;
    this.#current.set(key, count);
    return count + (this.#previous.get(key) ?? 0) > BURST_SIZE;
  }
}
