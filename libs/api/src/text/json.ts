import { decodeText } from './decode.ts';

export type JsonType = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const TYPE_BY_FIRST_CHARACTER: Record<string, JsonType> = {
  '{': 'object',
  '[': 'array',
  '"': 'string',
  t: 'boolean',
  f: 'boolean',
  n: 'null',
};

/**
 * A JSON value that keeps its source text. JSON.parse alone would round integers above 2^53, rewrite
 * 1.10, hide a repeated name, and quote its input when it fails.
 */
export class Json {
  readonly type: JsonType;
  readonly #source: string;
  #children: [string, Json][] | undefined;

  private constructor(source: string) {
    this.#source = source.trim();
    this.type = TYPE_BY_FIRST_CHARACTER[this.#source.charAt(0)] ?? 'number';
  }

  /** Undefined if the input is not JSON. Bytes are UTF-8, or UTF-16 behind a byte order mark. */
  static parse(input: Uint8Array | string): Json | undefined {
    const text = typeof input === 'string' ? input : decodeText(input);
    if (text === undefined) return undefined;
    try {
      JSON.parse(text);
      return new Json(text);
    } catch {
      return undefined;
    }
  }

  /** The same value in memory of its own: a member otherwise keeps the whole of its document alive. */
  get detached(): Json {
    return new Json(Buffer.from(this.#source).toString());
  }

  get size(): number {
    return this.#source.length;
  }

  /** An object's members in source order, repeated names included. */
  get members(): readonly [string, Json][] {
    return this.type === 'object' ? this.#split() : [];
  }

  get elements(): readonly Json[] {
    return this.type === 'array' ? this.#split().map(([, element]) => element) : [];
  }

  /** An object's member. Null counts as absent, as other languages write it. */
  get(name: string): Json | undefined {
    const member = this.members.findLast(([candidate]) => candidate === name)?.[1];
    return member?.type === 'null' ? undefined : member;
  }

  /** A string comes out bare, anything else as JSON text. */
  get text(): string {
    return this.type === 'string' ? unquote(this.#source) : this.compact;
  }

  /** JSON text without white space or needless escapes, its numbers digit for digit. */
  get compact(): string {
    const source = this.#source;
    let text = '';
    let position = 0;
    for (let start; (start = source.indexOf('"', position)) >= 0;) {
      text += withoutSpace(source.slice(position, start));
      position = closingQuote(source, start) + 1;
      text += JSON.stringify(unquote(source.slice(start, position)));
    }
    return text + withoutSpace(source.slice(position));
  }

  // The source is known to be valid, so strings and punctuation are enough to find the children.
  #split(): [string, Json][] {
    if (this.#children) return this.#children;
    const source = this.#source;
    const children: [string, Json][] = [];
    let depth = 0;
    let start = 1;
    let name = '';
    for (let index = 0; index < source.length; index++) {
      const character = source[index];
      if (character === '"') index = closingQuote(source, index);
      if (character === '{' || character === '[') depth++;
      if (character === '}' || character === ']') depth--;
      const endsName = depth === 1 && character === ':';
      const endsChild = depth === 0 || (depth === 1 && character === ',');
      if (!endsName && !endsChild) continue;
      const part = source.slice(start, index).trim();
      if (endsName) name = unquote(part);
      else if (part) children.push([name, new Json(part)]);
      start = index + 1;
    }
    return (this.#children = children);
  }
}

// A pattern for a whole string would overflow the stack on a long one.
function closingQuote(source: string, opening: number): number {
  let index = opening + 1;
  while (source[index] !== '"') index += source[index] === '\\' ? 2 : 1;
  return index;
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

function unquote(literal: string): string {
  return JSON.parse(literal) as string;
}
