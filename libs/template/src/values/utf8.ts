import type { Bytes } from './value.ts';

const TAIL = '[\\x80-\\xbf]';

/** A pattern for one character beyond ASCII or, as Go reads it, for one byte that begins none. */
export const WIDE_RUNE = [
  `[\\xc2-\\xdf]${TAIL}`,
  `(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef]${TAIL})${TAIL}`,
  `(?:\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3]${TAIL})${TAIL}${TAIL}`,
  '[\\x80-\\xff]',
].join('|');

const RUNE = new RegExp(`${WIDE_RUNE}|[^]`, 'y');
const REPLACEMENT = 0xfffd;

export function toBytes(text: string): Bytes {
  return Buffer.from(text).toString('latin1');
}

export function fromBytes(bytes: Bytes): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function runeEnd(text: Bytes, start: number): number {
  if (text.charCodeAt(start) < 0x80) return start + 1;
  RUNE.lastIndex = start;
  return RUNE.test(text) ? RUNE.lastIndex : text.length;
}

export function isStrayByte(rune: Bytes): boolean {
  return rune.length === 1 && rune >= '\x80';
}

export function isCodePoint(code: number): boolean {
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

export function decodeRune(rune: Bytes): number {
  if (rune.length === 1) return isStrayByte(rune) ? REPLACEMENT : rune.charCodeAt(0);
  let code = rune.charCodeAt(0) & (0x7f >> rune.length);
  for (let at = 1; at < rune.length; at++) code = (code << 6) | (rune.charCodeAt(at) & 0x3f);
  return code;
}

export function encodeRune(code: number): Bytes {
  if (!isCodePoint(code)) return encodeRune(REPLACEMENT);
  const tail = (shift: number): number => 0x80 | ((code >> shift) & 0x3f);
  if (code < 0x80) return String.fromCharCode(code);
  if (code < 0x800) return String.fromCharCode(0xc0 | (code >> 6), tail(0));
  if (code < 0x10000) return String.fromCharCode(0xe0 | (code >> 12), tail(6), tail(0));
  return String.fromCharCode(0xf0 | (code >> 18), tail(12), tail(6), tail(0));
}

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, '0');
}
