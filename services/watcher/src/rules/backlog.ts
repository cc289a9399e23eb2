import type { DeferredKey } from '@freshet/bus';

const MAX_FOR_A_RULE = 5000;
/** So that a flood from one namespace leaves room for the others. */
const MAX_FOR_A_NAMESPACE = 1000;

/** The keys of one rule's deferred requests. */
export class Backlog {
  readonly #keys = new Map<string, DeferredKey>();
  readonly #sizeByNamespace = new Map<string, number>();

  keys(): DeferredKey[] {
    return [...this.#keys.values()];
  }

  hasRoomFor({ namespace, digest }: DeferredKey): boolean {
    if (this.#keys.has(digest)) return true;
    return this.#keys.size < MAX_FOR_A_RULE && this.#sizeOf(namespace) < MAX_FOR_A_NAMESPACE;
  }

  add(key: DeferredKey): void {
    if (!this.#keys.has(key.digest))
      this.#sizeByNamespace.set(key.namespace, this.#sizeOf(key.namespace) + 1);
    this.#keys.set(key.digest, key);
  }

  delete({ namespace, digest }: DeferredKey): void {
    if (!this.#keys.delete(digest)) return;
    if (this.#sizeOf(namespace) > 1) this.#sizeByNamespace.set(namespace, this.#sizeOf(namespace) - 1);
    else this.#sizeByNamespace.delete(namespace);
  }

  #sizeOf(namespace: string): number {
    return this.#sizeByNamespace.get(namespace) ?? 0;
  }
}
