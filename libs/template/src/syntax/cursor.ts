import { errorAt, quoteSource, type TemplateError } from '../errors.ts';
import { MAX_DEPTH } from '../limits.ts';
import { type Token, tokenize } from './lexer.ts';

/** The parser's place among the tokens. */
export class Cursor {
  readonly source: string;
  readonly #tokens: readonly Token[];
  #next = 0;
  #depth = 0;

  constructor(source: string) {
    this.source = source;
    this.#tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#next + ahead] ?? { kind: 'end', text: '', at: this.source.length };
  }

  take(): Token {
    const token = this.peek();
    this.#next++;
    return token;
  }

  accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.#next++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(this.peek(), `write ${text} here`);
  }

  /** Whether no space comes before the next token. */
  isAdjacent(): boolean {
    const previous = this.peek(-1);
    return previous.at + previous.text.length === this.peek().at;
  }

  nested<T>(at: number, read: () => T): T {
    if (++this.#depth > MAX_DEPTH) {
      throw this.error(at, `the template is nested more than ${MAX_DEPTH} deep; flatten it with variables`);
    }
    const result = read();
    this.#depth--;
    return result;
  }

  unexpected(token: Token, remedy: string): TemplateError {
    return this.error(token.at, `unexpected ${quoteSource(token.text)}; ${remedy}`);
  }

  error(at: number, problem: string): TemplateError {
    return errorAt(this.source, at, problem);
  }
}
