import { isUtf8 } from 'node:buffer';
import type { Budget } from '../budget.ts';
import { Problem } from '../errors.ts';
import { checkDataDepth, checkedKey } from '../limits.ts';
import { rewrite } from '../values/text-builder.ts';
import { decodeRune, encodeRune, fromBytes, toBytes, WIDE_RUNE } from '../values/utf8.ts';
import {
  type Bytes,
  DecodedNumber,
  type Dictionary,
  STEPS_PER_COLLECTION,
  type Value,
} from '../values/value.ts';

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const WORD = /true|false|null/y;
const WIDE = new RegExp(WIDE_RUNE, 'g');

/** JSON.parse would round numbers, and could not be stopped half way. */
export function readJson(text: Bytes, budget: Budget): Value {
  budget.spendOnScan(text.length);
  const isValid = isUtf8(Buffer.from(text, 'latin1'));
  const repaired = isValid ? text : rewrite(text, WIDE, budget, (rune) => encodeRune(decodeRune(rune)));
  return new JsonReader(repaired, budget).document();
}

function notJson(): Problem {
  return new Problem('the value given to fromJson is not JSON; correct it at its source');
}

class JsonReader {
  readonly #text: Bytes;
  readonly #budget: Budget;
  #at = 0;

  constructor(text: Bytes, budget: Budget) {
    this.#text = text;
    this.#budget = budget;
  }

  document(): Value {
    const value = this.#value(0);
    this.#match(SPACE);
    if (this.#at < this.#text.length) throw notJson();
    return value;
  }

  #value(depth: number): Value {
    checkDataDepth(depth);
    this.#budget.spend(3);
    if (this.#accept('"')) return this.#restOfString();
    if (this.#accept('[')) {
      const list: Value[] = [];
      this.#itemsUntil(']', () => list.push(this.#value(depth + 1)));
      return list;
    }
    if (this.#accept('{')) {
      const map: Dictionary = new Map();
      this.#itemsUntil('}', () => map.set(this.#key(), this.#value(depth + 1)));
      return map;
    }
    const word = this.#match(WORD);
    if (word) return word === 'null' ? null : word === 'true';
    const number = this.#match(NUMBER);
    if (!number) throw notJson();
    return new DecodedNumber(number);
  }

  #itemsUntil(closer: string, readItem: () => void): void {
    this.#budget.spend(STEPS_PER_COLLECTION);
    if (this.#accept(closer)) return;
    do readItem();
    while (this.#accept(','));
    if (!this.#accept(closer)) throw notJson();
  }

  #key(): Bytes {
    this.#budget.spend(3);
    if (!this.#accept('"')) throw notJson();
    const key = this.#restOfString();
    if (!this.#accept(':')) throw notJson();
    return checkedKey(key);
  }

  #restOfString(): Bytes {
    const start = this.#at;
    let isPlain = true;
    for (let byte = this.#text[start]; byte !== '"'; byte = this.#text[this.#at]) {
      if (byte === undefined || byte < ' ') throw notJson();
      isPlain &&= byte !== '\\';
      this.#at += byte === '\\' ? 2 : 1;
    }
    const body = this.#text.slice(start, this.#at++);
    if (isPlain) return body;
    this.#budget.spendOnScan(100 + body.length);
    try {
      return toBytes(JSON.parse(`"${fromBytes(body)}"`) as string);
    } catch {
      throw notJson();
    }
  }

  #accept(character: string): boolean {
    if (this.#text.charCodeAt(this.#at) <= 0x20) this.#match(SPACE);
    if (this.#text[this.#at] !== character) return false;
    this.#at++;
    return true;
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const [match = ''] = pattern.exec(this.#text) ?? [];
    this.#at += match.length;
    return match;
  }
}
