/** Finds items by any of the keys that they are filed under. */
export class MultiIndex<T extends object> {
  // Most keys have one item, and a set for each would take as much memory as the items do.
  readonly #byKey = new Map<string, T | Set<T>>();

  constructor(private readonly keysOf: (item: T) => readonly string[]) {}

  replace(before: T | undefined, now: T | undefined): void {
    if (before) for (const key of this.keysOf(before)) this.#remove(key, before);
    if (now) for (const key of this.keysOf(now)) this.#add(key, now);
  }

  find(key: string): T[] {
    const filed = this.#byKey.get(key);
    if (!filed) return [];
    return filed instanceof Set ? [...filed] : [filed];
  }

  #add(key: string, item: T): void {
    const filed = this.#byKey.get(key);
    if (filed instanceof Set) filed.add(item);
    else this.#byKey.set(key, filed && filed !== item ? new Set([filed, item]) : item);
  }

  #remove(key: string, item: T): void {
    const filed = this.#byKey.get(key);
    const isLast = filed instanceof Set ? filed.delete(item) && filed.size === 0 : filed === item;
    if (isLast) this.#byKey.delete(key);
  }
}
