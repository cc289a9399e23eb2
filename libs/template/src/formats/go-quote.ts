import type { Budget } from '../budget.ts';
import { rewrite } from '../values/text-builder.ts';
import { decodeRune, hex, isStrayByte, WIDE_RUNE } from '../values/utf8.ts';
import type { Bytes } from '../values/value.ts';

/** The letters that may follow a backslash in a Go string, and what they stand for. */
export const GO_ESCAPES: ReadonlyMap<string, Bytes> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\', '"': '"' }),
);

const ESCAPE_OF = new Map([...GO_ESCAPES].map(([letter, byte]) => [byte, `\\${letter}`]));
const NOT_PLAIN = new RegExp(`${WIDE_RUNE}|["\\\\]|[^ -~]`, 'g');
const PRINTABLE = /[\p{L}\p{M}\p{N}\p{P}\p{S}]/u;

/** Go's %q. */
export function goQuote(text: Bytes, budget: Budget): Bytes {
  return `"${rewrite(text, NOT_PLAIN, budget, (rune) => ESCAPE_OF.get(rune) ?? escapeByCode(rune))}"`;
}

function escapeByCode(rune: Bytes): Bytes {
  if (rune < '\x80' || isStrayByte(rune)) return `\\x${hex(rune.charCodeAt(0), 2)}`;
  const code = decodeRune(rune);
  if (PRINTABLE.test(String.fromCodePoint(code))) return rune;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}
