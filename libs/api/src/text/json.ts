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
    let text = '';
    let position = 0;
    for (const { token, index } of tokensOf(this.#source)) {
      text += this.#source.slice(position, index).trim();
      text += token.startsWith('"') ? JSON.stringify(unquote(token)) : token;
      position = index + token.length;
    }
    return text + this.#source.slice(position);
  }

  // The source is known to be valid, so strings and punctuation are enough to find the children.
  #split(): [string, Json][] {
    if (this.#children) return this.#children;
    const children: [string, Json][] = [];
    let depth = 0;
    let start = 1;
    let name = '';
    for (const { token, index } of tokensOf(this.#source)) {
      if (token === '{' || token === '[') depth++;
      if (token === '}' || token === ']') depth--;
      const endsName = depth === 1 && token === ':';
      const endsChild = depth === 0 || (depth === 1 && token === ',');
      if (!endsName && !endsChild) continue;
      const part = this.#source.slice(start, index).trim();
      if (endsName) name = unquote(part);
      else if (part) children.push([name, new Json(part)]);
      start = index + 1;
    }
    return (this.#children = children);
  }
}

/** The strings and the punctuation. A pattern for a whole string would overflow the stack on a long one. */
function* tokensOf(source: string): Generator<{ token: string; index: number }> {
  const next = /["{}[\],:]/g;
  for (let match = next.exec(source); match; match = next.exec(source)) {
    if (match[0] === '"') {
      let end = match.index + 1;
      while (source[end] !== '"') end += source[end] === '\\' ? 2 : 1;
      next.lastIndex = end + 1;
    }
    yield { token: source.slice(match.index, next.lastIndex), index: match.index };
  }
}

function unquote(literal: string): string {
  return JSON.parse(literal) as string;
}
