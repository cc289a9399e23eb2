import { Problem, quoteSource } from '../errors.ts';
import { GO_ESCAPES } from '../formats/go-quote.ts';
import { decodeRune, encodeRune, isCodePoint, runeEnd, toBytes } from '../values/utf8.ts';
import { type Bytes, checkedNumberText } from '../values/value.ts';

const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/g;
const INTEGER = /^(?:0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;
const FLOAT = /^(?=.*[.e])(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

export function stringLiteral(written: string): Bytes {
  const body = toBytes(written.slice(1, -1));
  if (written.startsWith('`')) return body.replaceAll('\r', '');
  return body.replace(ESCAPE, (_, escape: string) => unescape(escape, written.charAt(0)));
}

export function characterLiteral(written: string): bigint {
  const rune = stringLiteral(written);
  if (rune === '' || runeEnd(rune, 0) < rune.length) {
    throw new Problem('single quotes hold exactly one character; put a string in double quotes');
  }
  return BigInt(rune.length === 1 ? rune.charCodeAt(0) : decodeRune(rune));
}

export function numberLiteral(written: string): bigint | number {
  const digits = checkedNumberText(written)
    .replace(/^[-+]/, '')
    .replace(/(?<=[\da-fox])_(?=[\da-f])/gi, '');
  const isNegative = written.startsWith('-');
  if (INTEGER.test(digits)) return BigInt(digits.replace(/^0(?=\d)/, '0o')) * (isNegative ? -1n : 1n);
  if (FLOAT.test(digits) && Number.isFinite(Number(digits))) return Number(digits) * (isNegative ? -1 : 1);
  throw new Problem(`${quoteSource(written)} is not a number; write it like 42, 0x2a or 1.5`);
}

function unescape(escape: string, quote: string): Bytes {
  if (escape === quote) return quote;
  if (escape.length === 1) {
    const byte = GO_ESCAPES.get(escape);
    if (byte !== undefined && byte !== '"') return byte;
  } else {
    if (/^\d/.test(escape)) return String.fromCharCode(parseInt(escape, 8));
    const code = parseInt(escape.slice(1), 16);
    if (escape.startsWith('x')) return String.fromCharCode(code);
    if (isCodePoint(code)) return encodeRune(code);
  }
  throw new Problem('the quoted text has an invalid escape; write a backslash as \\\\, or use backquotes');
}
