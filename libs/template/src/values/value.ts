import type { Budget } from '../budget.ts';
import { Problem } from '../errors.ts';
import { MAX_NUMBER_LENGTH } from '../limits.ts';

/** A string as Go has it: each character is one byte. */
export type Bytes = string;

/** A number from JSON or YAML, kept as its text so that no digit is lost. The text is valid JSON. */
export class DecodedNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = checkedNumberText(text);
  }
}

/** A bigint is Go's int, and a number its float64. */
export type Numeric = bigint | number | DecodedNumber;
export type Dictionary = Map<Bytes, Value>;
export type Value = Bytes | Numeric | boolean | null | Value[] | Dictionary;

/** An empty map takes as much memory as several steps of anything else. */
export const STEPS_PER_COLLECTION = 8;

export function checkedNumberText(text: string): string {
  if (text.length <= MAX_NUMBER_LENGTH) return text;
  throw new Problem(`a number is longer than ${MAX_NUMBER_LENGTH} characters; write it as a string`);
}

export function isNumeric(value: Value): value is Numeric {
  return typeof value === 'bigint' || typeof value === 'number' || value instanceof DecodedNumber;
}

export function isTruthy(value: Value): boolean {
  if (value instanceof DecodedNumber) return /^-?[0.]*[1-9]/.test(value.text);
  if (value instanceof Map) return value.size > 0;
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export function compareBytes(left: Bytes, right: Bytes): number {
  return left < right ? -1 : Number(left > right);
}

export function sortedEntries(map: Dictionary, budget: Budget, compare = compareBytes): [Bytes, Value][] {
  budget.spend(map.size);
  return [...map].sort(([left], [right]) => {
    budget.spendOnScan(8 + Math.min(left.length, right.length));
    return compare(left, right);
  });
}
