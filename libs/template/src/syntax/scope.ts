import { ROOT_SLOT } from './tree.ts';

/** Resolves variables while parsing, so that a render never searches for one. */
export class Scope {
  readonly #blocks = [new Map([['$', ROOT_SLOT]])];
  #lastSlot = ROOT_SLOT;

  declare(name: string): number {
    this.#blocks.at(-1)?.set(name, ++this.#lastSlot);
    return this.#lastSlot;
  }

  find(name: string): number | undefined {
    return this.#blocks.findLast((block) => block.has(name))?.get(name);
  }

  inBlock<T>(read: () => T): T {
    this.#blocks.push(new Map());
    const result = read();
    this.#blocks.pop();
    return result;
  }
}
