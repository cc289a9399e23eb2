import type { Budget } from '../budget.ts';
import { checkStringSize } from '../limits.ts';
import type { Bytes } from './value.ts';

/** Builds a string, and refuses a piece that is too much before it takes any memory. */
export class TextBuilder {
  readonly #budget: Budget;
  readonly #pieces: Bytes[] = [];
  #length = 0;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  add(...pieces: Bytes[]): this {
    for (const piece of pieces) {
      this.#length += piece.length;
      checkStringSize(this.#length);
      this.#budget.spendOnCopy(16 + piece.length);
      if (piece !== '') this.#pieces.push(piece);
    }
    return this;
  }

  build(): Bytes {
    return this.#pieces.join('');
  }
}

/** Like `replace` with a global pattern, which would collect every match before any could be charged. */
export function rewrite(
  text: Bytes,
  pattern: RegExp,
  budget: Budget,
  change: (match: Bytes) => Bytes,
): Bytes {
  budget.spendOnScan(text.length);
  const result = new TextBuilder(budget);
  let end = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    budget.spend(1);
    result.add(text.slice(end, match.index), change(match[0]));
    end = pattern.lastIndex;
  }
  return result.add(text.slice(end)).build();
}
