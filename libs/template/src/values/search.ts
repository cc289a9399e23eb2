import type { Budget } from '../budget.ts';
import { runeEnd } from './utf8.ts';
import type { Bytes } from './value.ts';

/**
 * Where the needle begins, without overlaps. An empty one is found around every character.
 * This is Knuth-Morris-Pratt, because `indexOf` can take the product of the two lengths.
 */
export function* occurrences(text: Bytes, needle: Bytes, budget: Budget): Generator<number> {
  if (needle.length > text.length) return;
  budget.spendOnScan(64 + text.length + needle.length);
  if (needle === '') {
    for (let at = 0; at < text.length; at = runeEnd(text, at)) yield at;
    yield text.length;
    return;
  }
  const borders = new Uint32Array(needle.length);
  for (let at = 1, matched = 0; at < needle.length; at++) {
    matched = advance(needle, borders, matched, needle.charCodeAt(at));
    borders[at] = matched;
  }
  for (let end = nextEnd(text, needle, borders, 0); end >= 0; end = nextEnd(text, needle, borders, end)) {
    yield end - needle.length;
  }
}

function nextEnd(text: Bytes, needle: Bytes, borders: Uint32Array, start: number): number {
  for (let at = start, matched = 0; at < text.length; at++) {
    matched = advance(needle, borders, matched, text.charCodeAt(at));
    if (matched === needle.length) return at + 1;
  }
  return -1;
}

function advance(needle: Bytes, borders: Uint32Array, matched: number, byte: number): number {
  let length = matched;
  while (length > 0 && needle.charCodeAt(length) !== byte) length = borders[length - 1] ?? 0;
  return needle.charCodeAt(length) === byte ? length + 1 : 0;
}
