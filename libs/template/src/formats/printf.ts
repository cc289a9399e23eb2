import type { Budget } from '../budget.ts';
import { Problem } from '../errors.ts';
import { checkStringSize } from '../limits.ts';
import { toInteger } from '../values/decimal.ts';
import { TextBuilder } from '../values/text-builder.ts';
import type { Bytes, Value } from '../values/value.ts';
import { printValue } from './print.ts';
import { applyVerb, type Directive, mismatch } from './printf-verbs.ts';

const DIRECTIVE = /%([-+# 0]*)(\*|\d*)(?:\.(\*|\d*))?(?:\[(\d+)\])?([^]?)/y;
const STEPS_PER_DIRECTIVE = 6;

/** Go's Sprintf, but what Go reports inside the result, like %!d(string=x), is an error. */
export function printf(format: Bytes, values: readonly Value[], budget: Budget): Bytes {
  let next = 0;
  let isReordered = false;
  function take(): Value {
    const value = values[next++];
    if (value === undefined) throw new Problem('printf has too few values; give one for each verb');
    return value;
  }
  function takeSize(written: string): number {
    const size = Number(written === '*' ? toInteger(take(), budget) : written);
    if (Number.isNaN(size)) throw new Problem('a * in printf needs a whole number; give one');
    checkStringSize(Math.abs(size));
    return size;
  }

  budget.spendOnScan(format.length);
  const result = new TextBuilder(budget);
  let end = 0;
  for (let start = format.indexOf('%'); start >= 0; start = format.indexOf('%', end)) {
    budget.spend(STEPS_PER_DIRECTIVE);
    result.add(format.slice(end, start));
    DIRECTIVE.lastIndex = start;
    const [, flags = '', writtenWidth = '', writtenPrecision, position, verb = ''] =
      DIRECTIVE.exec(format) ?? [];
    end = DIRECTIVE.lastIndex;
    const width = takeSize(writtenWidth);
    const precision = writtenPrecision === undefined ? -1 : takeSize(writtenPrecision);
    if (position !== undefined) {
      next = Number(position) - 1;
      isReordered = true;
    }
    const directive: Directive = {
      verb,
      flags: new Set(width < 0 ? `${flags}-` : flags),
      width: Math.abs(width),
      precision: precision < 0 ? undefined : precision,
    };
    result.add(verb === '%' ? '%' : formatValue(take(), directive, budget));
  }
  if (!isReordered && next < values.length) {
    throw new Problem('printf has more values than verbs; give one for each verb');
  }
  return result.add(format.slice(end)).build();
}

function formatValue(value: Value, directive: Directive, budget: Budget): Bytes {
  if (value !== null) return printValue(value, budget, (leaf) => applyVerb(leaf, directive, budget));
  if (directive.verb !== 'v') throw mismatch();
  return applyVerb('<nil>', { ...directive, precision: undefined }, budget);
}
