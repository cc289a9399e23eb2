import { Problem, quoteSource } from '../errors.ts';
import { compareDecimals, toDecimal } from '../values/decimal.ts';
import { compareBytes, isNumeric, isTruthy, type Value } from '../values/value.ts';
import { atLeast, type Call, exactly, type FunctionTable } from './call.ts';

export const LOGIC: FunctionTable = {
  and: { ...atLeast(1, last), onlySelects: true, stopsAt: (value) => !isTruthy(value) },
  or: { ...atLeast(1, last), onlySelects: true, stopsAt: isTruthy },
  not: exactly(1, (call) => !isTruthy(call.value(0))),
  eq: atLeast(2, (call) => call.values.slice(1).some((other) => equalsFirst(call, other))),
  ne: exactly(2, (call) => !equalsFirst(call, call.value(1))),
  lt: exactly(2, (call) => compareFirst(call, call.value(1)) < 0),
  le: exactly(2, (call) => compareFirst(call, call.value(1)) <= 0),
  gt: exactly(2, (call) => compareFirst(call, call.value(1)) > 0),
  ge: exactly(2, (call) => compareFirst(call, call.value(1)) >= 0),
  default: {
    ...atLeast(1, (call) => call.value(isTruthy(call.value(1)) ? 1 : 0)),
    takesMissing: true,
    onlySelects: true,
  },
  required: { ...exactly(2, required), takesMissing: true, onlySelects: true },
};

function last(call: Call): Value {
  return call.value(call.values.length - 1);
}

function equalsFirst(call: Call, other: Value): boolean {
  const first = call.value(0);
  if (first === null || other === null) return first === other;
  if (typeof first === 'boolean' && typeof other === 'boolean') return first === other;
  return compareFirst(call, other) === 0;
}

function compareFirst(call: Call, other: Value): number {
  const { budget } = call;
  const first = call.value(0);
  if (isNumeric(first) && isNumeric(other))
    return compareDecimals(toDecimal(first, budget), toDecimal(other, budget));
  if (typeof first !== 'string' || typeof other !== 'string') {
    throw new Problem(`${call.name} cannot compare these values; give it two strings or two numbers`);
  }
  budget.spendOnCopy(Math.min(first.length, other.length));
  return compareBytes(first, other);
}

function required(call: Call): Value {
  const value = call.value(1);
  if (value !== null && value !== '') return value;
  const message = call.literal(0);
  const detail = message === undefined ? '' : `: ${quoteSource(message)}`;
  throw new Problem(`a required value is missing or empty${detail}; set it at its source`);
}
