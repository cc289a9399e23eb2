/** Every so many turns, the longest wait wins whatever its urgency, so that nobody starves. */
const FAIR_TURN = 8;

interface Waiter {
  rank: number;
  wake(): void;
}

/** Lets a fixed number of tasks run at once. When one ends, the waiter of the lowest rank goes next. */
export class Slots {
  readonly #waiting: Waiter[] = [];
  #turn = 0;

  constructor(private free: number) {}

  async run<T>(rank: number, task: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((wake) => this.#waiting.push({ rank, wake }));
    try {
      return await task();
    } finally {
      this.#passOn();
    }
  }

  #passOn(): void {
    if (this.#waiting.length === 0) {
      this.free++;
      return;
    }
    const lowest = Math.min(...this.#waiting.map(({ rank }) => rank));
    const next = ++this.#turn % FAIR_TURN === 0 ? 0 : this.#waiting.findIndex(({ rank }) => rank === lowest);
    this.#waiting.splice(next, 1)[0]?.wake();
  }
}
