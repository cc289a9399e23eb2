import type { Budget } from '../budget.ts';
import { rewrite } from '../values/text-builder.ts';
import { decodeRune, encodeRune, hex, WIDE_RUNE } from '../values/utf8.ts';
import type { Bytes } from '../values/value.ts';
import { resolvePlain } from './yaml-scalars.ts';

const NOT_PLAIN = new RegExp(`${WIDE_RUNE}|[^ -~\\n]`, 'g');
const ESCAPABLE = new RegExp(`${WIDE_RUNE}|["\\\\]|[^ -~]`, 'g');
const LINE_START = /\n(?=[^\n])/g;
const APOSTROPHE = /'/g;
/** Infinity, dates and base 60, which other readers of YAML 1.1 do not take for strings. */
const LOOKS_TYPED =
  /^(?:[-+]?\.(?:inf|nan)$|\d{4}-\d\d?-\d\d?(?:$|[t ]\d)|[-+]?\d[\d_]*:[\d:]*\d(?:\.\d*)?$|<<$)/i;
const LOOKS_LIKE_SYNTAX = /^[ #,[\]{}&*!|>'"%@`]|^[-?](?: |$)|^---|^\.\.\.|:(?: |$)| #| $/;
const ESCAPE_LETTERS = new Map(
  Object.entries({
    '0': 0,
    a: 7,
    b: 8,
    t: 9,
    n: 10,
    v: 11,
    f: 12,
    r: 13,
    e: 27,
    '"': 34,
    '\\': 92,
    N: 0x85,
    L: 0x2028,
    P: 0x2029,
  }).map(([letter, code]) => [code, letter]),
);

/** In the style that Helm picks. `indent` is that of a block's lines, and undefined where none may stand. */
export function yamlString(raw: Bytes, indent: string | undefined, budget: Budget): Bytes {
  budget.spendOnScan(64 + raw.length);
  let needsEscapes = false;
  const text = rewrite(raw, NOT_PLAIN, budget, (rune) => {
    const code = decodeRune(rune);
    needsEscapes ||= !isPrintable(code);
    return encodeRune(code);
  });
  if (needsEscapes) return doubleQuoted(text, budget);
  if (text.includes('\n')) {
    return indent === undefined || / (?:\n|$)/.test(text)
      ? doubleQuoted(text, budget)
      : block(text, indent, budget);
  }
  if (resolvePlain(text) !== undefined || LOOKS_TYPED.test(text)) return doubleQuoted(text, budget);
  return LOOKS_LIKE_SYNTAX.test(text) ? `'${rewrite(text, APOSTROPHE, budget, () => "''")}'` : text;
}

function isPrintable(code: number): boolean {
  return code >= 0xa0 && code <= 0xfffd && code !== 0xfeff && code !== 0x2028 && code !== 0x2029;
}

function doubleQuoted(text: Bytes, budget: Budget): Bytes {
  return `"${rewrite(text, ESCAPABLE, budget, escape)}"`;
}

function escape(rune: Bytes): Bytes {
  const code = decodeRune(rune);
  if (isPrintable(code)) return rune;
  const letter = ESCAPE_LETTERS.get(code);
  if (letter) return `\\${letter}`;
  if (code <= 0xff) return `\\x${hex(code, 2).toUpperCase()}`;
  return code <= 0xffff ? `\\u${hex(code, 4).toUpperCase()}` : `\\U${hex(code, 8).toUpperCase()}`;
}

function block(text: Bytes, indent: string, budget: Budget): Bytes {
  const indentHint = /^[ \n]/.test(text) ? '2' : '';
  const endsLine = text.endsWith('\n');
  const keepHint = text === '\n' || text.endsWith('\n\n') ? '+' : '';
  const lines = rewrite(`\n${endsLine ? text.slice(0, -1) : text}`, LINE_START, budget, () => `\n${indent}`);
  return `|${indentHint}${endsLine ? keepHint : '-'}${lines}`;
}
