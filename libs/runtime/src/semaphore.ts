/** Gives back a permit. A second call does nothing. */
export type Release = () => void;

/** Lets a fixed number of tasks run at once. Owners get the permits round-robin, however many each asks for. */
export class Semaphore {
  /** By owner, in the order in which they are next served. */
  readonly #waiting = new Map<string, ((release: Release) => void)[]>();
  readonly #held = new Set<{ owner: string }>();

  constructor(
    private readonly permits: number,
    private readonly permitsPerOwner = permits,
    /** How many of the permits are only for owners that hold none. */
    private readonly reserved = 0,
  ) {}

  acquire(owner = ''): Promise<Release> {
    return new Promise((grant) => {
      const waiters = this.#waiting.get(owner) ?? [];
      waiters.push(grant);
      this.#waiting.set(owner, waiters);
      this.#grantNext();
    });
  }

  #grantNext(): void {
    if (this.#held.size >= this.permits) return;
    for (const [owner, waiters] of this.#waiting) {
      const limit = this.#held.size < this.permits - this.reserved ? this.permitsPerOwner : 1;
      if ([...this.#held].filter((held) => held.owner === owner).length >= limit) continue;
      const grant = waiters.shift();
      this.#waiting.delete(owner);
      if (waiters.length > 0) this.#waiting.set(owner, waiters);
      const permit = { owner };
      this.#held.add(permit);
      return grant?.(() => {
        if (this.#held.delete(permit)) this.#grantNext();
      });
    }
  }
}
