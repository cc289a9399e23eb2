import type { Budget } from '../budget.ts';
import { checkDataDepth } from '../limits.ts';
import { shortestNotation } from '../values/decimal.ts';
import { TextBuilder } from '../values/text-builder.ts';
import { type Bytes, DecodedNumber, type Numeric, sortedEntries, type Value } from '../values/value.ts';

export type Scalar = Bytes | Numeric | boolean;

export function printScalar(value: Scalar, budget: Budget): Bytes {
  if (value instanceof DecodedNumber) return value.text;
  if (typeof value !== 'number') return String(value);
  budget.spend(4);
  return shortestNotation(value);
}

/** Go's %v. Its other verbs lay out lists and maps alike, and differ only in `printLeaf`. */
export function printValue(root: Value, budget: Budget, printLeaf = printScalar): Bytes {
  if (typeof root === 'string') return printLeaf(root, budget);
  const result = new TextBuilder(budget);
  function write(value: Value, depth: number): void {
    checkDataDepth(depth);
    budget.spend(1);
    if (Array.isArray(value)) {
      result.add('[');
      for (const [position, item] of value.entries()) {
        if (position > 0) result.add(' ');
        write(item, depth + 1);
      }
      result.add(']');
    } else if (value instanceof Map) {
      result.add('map[');
      for (const [position, [key, item]] of sortedEntries(value, budget).entries()) {
        result.add(position > 0 ? ' ' : '', printLeaf(key, budget), ':');
        write(item, depth + 1);
      }
      result.add(']');
    } else {
      result.add(value === null ? '<nil>' : printLeaf(value, budget));
    }
  }
  write(root, 0);
  return result.build();
}

/** Go's Sprint: a space goes between two values of which neither is a string. */
export function printAll(values: readonly Value[], budget: Budget): Bytes {
  const result = new TextBuilder(budget);
  for (const [position, value] of values.entries()) {
    if (position > 0 && typeof value !== 'string' && typeof values[position - 1] !== 'string')
      result.add(' ');
    result.add(printValue(value, budget));
  }
  return result.build();
}

export function printJoined(
  values: readonly Value[],
  separator: Bytes,
  budget: Budget,
  wrap = (text: Bytes): Bytes => text,
): Bytes {
  const result = new TextBuilder(budget);
  for (const [position, value] of values.entries()) {
    result.add(position > 0 ? separator : '', wrap(printValue(value, budget)));
  }
  return result.build();
}
