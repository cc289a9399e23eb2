import type { Budget } from '../budget.ts';
import { checkDataDepth } from '../limits.ts';
import { TextBuilder } from '../values/text-builder.ts';
import { type Bytes, compareBytes, sortedEntries, type Value } from '../values/value.ts';
import { writeJson } from './json-writer.ts';
import { yamlString } from './yaml-strings.ts';

const INDENT = '  ';
const LETTER = /[a-zA-Z\x80-\xff]/;

/** Laid out as by Helm's toYaml, without the last line break, and with no long line folded. */
export function writeYaml(root: Value, budget: Budget): Bytes {
  const result = new TextBuilder(budget);
  function write(value: Value, indent: string, depth: number): void {
    checkDataDepth(depth);
    budget.spend(2);
    if (Array.isArray(value) && value.length > 0) {
      for (const [position, item] of value.entries()) {
        result.add(position > 0 ? `\n${indent}- ` : '- ');
        write(item, indent + INDENT, depth + 1);
      }
    } else if (value instanceof Map && value.size > 0) {
      for (const [position, [key, item]] of sortedEntries(value, budget, compareKeys).entries()) {
        const isList = Array.isArray(item) && item.length > 0;
        const isBelow = isList || (item instanceof Map && item.size > 0);
        const inner = isList ? indent : indent + INDENT;
        result.add(position > 0 ? `\n${indent}` : '', yamlString(key, undefined, budget));
        result.add(isBelow ? `:\n${inner}` : ': ');
        write(item, inner, depth + 1);
      }
    } else {
      result.add(
        typeof value === 'string' ? yamlString(value, indent || INDENT, budget) : writeJson(value, budget),
      );
    }
  }
  write(root, '', 0);
  return result.build();
}

/** Helm's order: runs of digits by their value, and letters after all else. */
function compareKeys(left: Bytes, right: Bytes): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  if (at === left.length || at === right.length) return left.length - right.length;
  const byKind = Number(LETTER.test(left.charAt(at))) - Number(LETTER.test(right.charAt(at)));
  return byKind || digitsAt(left, at) - digitsAt(right, at) || compareBytes(left, right);
}

/** How many digits follow. Of two numbers with a common beginning, the longer is the larger. */
function digitsAt(text: Bytes, start: number): number {
  return /^\d{0,20}/.exec(text.slice(start, start + 20))?.[0].length ?? 0;
}
