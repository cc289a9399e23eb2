/** Finds items by any of the terms that they are filed under. */
export class MultiIndex<T> {
  readonly #byTerm = new Map<string, Set<T>>();

  constructor(private readonly termsOf: (item: T) => readonly string[]) {}

  replace(before: T | undefined, now: T | undefined): void {
    if (before !== undefined) {
      for (const term of this.termsOf(before)) {
        const items = this.#byTerm.get(term);
        if (items?.delete(before) && items.size === 0) this.#byTerm.delete(term);
      }
    }
    if (now !== undefined) {
      for (const term of this.termsOf(now))
        this.#byTerm.set(term, (this.#byTerm.get(term) ?? new Set<T>()).add(now));
    }
  }

  find(term: string): T[] {
    return [...(this.#byTerm.get(term) ?? [])];
  }
}
