import type { Budget } from '../budget.ts';
import { MAX_NUMBER_LENGTH } from '../limits.ts';
import { compareBytes, DecodedNumber, isNumeric, type Numeric, type Value } from './value.ts';

/** Exactly sign × 0.digits × 10^point. The digits neither begin nor end with a zero. */
export interface Decimal {
  readonly sign: number;
  readonly digits: string;
  readonly point: number;
}

export function parseDecimal(text: string): Decimal {
  const [, minus, whole = '', fraction = '', exponent = '0'] =
    /^(-?)(\d*)\.?(\d*)(?:e(.+))?$/i.exec(text) ?? [];
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start < 0) return { sign: 0, digits: '', point: 1 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return {
    sign: minus ? -1 : 1,
    digits: all.slice(start, end),
    point: whole.length - start + Number(exponent),
  };
}

export function toDecimal(value: Numeric, budget: Budget): Decimal {
  const text = value instanceof DecodedNumber ? value.text : String(value);
  budget.spendOnScan(16 + text.length);
  return parseDecimal(text);
}

export function compareDecimals(left: Decimal, right: Decimal): number {
  if (left.sign !== right.sign) return left.sign - right.sign;
  return left.sign * (left.point - right.point || compareBytes(left.digits, right.digits));
}

/** Undefined unless the value is a whole number. */
export function toInteger(value: Value, budget: Budget): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (!isNumeric(value)) return undefined;
  const { sign, digits, point } = toDecimal(value, budget);
  if (point < digits.length || point > MAX_NUMBER_LENGTH) return undefined;
  budget.spend(point / 4);
  return BigInt(sign) * BigInt(digits.padEnd(point, '0'));
}

/** Halves go to the even digit, as in Go. `toFixed` sends them up. */
function round(decimal: Decimal, kept: number): Decimal {
  const { digits, point } = decimal;
  if (kept >= digits.length) return decimal;
  if (kept < 0) return parseDecimal('0');
  const head = BigInt(digits.slice(0, kept));
  const rest = digits.slice(kept);
  const isUp = rest === '5' ? head % 2n === 1n : rest > '5';
  return parseDecimal(`${isUp ? head + 1n : head}e${point - kept}`);
}

/** Without the sign. */
export function fixedNotation(decimal: Decimal, places: number): string {
  const { digits, point } = round(decimal, decimal.point + places);
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point > 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;
}

/** Without the sign. */
export function exponentNotation(decimal: Decimal, places: number): string {
  const { digits, point } = round(decimal, places + 1);
  const exponent = String(Math.abs(point - 1)).padStart(2, '0');
  return `${fixedNotation({ sign: 1, digits, point: 1 }, places)}e${point > 0 ? '+' : '-'}${exponent}`;
}

/** As Go prints a float64. */
export function shortestNotation(value: number): string {
  const decimal = parseDecimal(String(value));
  if (decimal.point > -4 && decimal.point <= 6) return Object.is(value, -0) ? '-0' : String(value);
  return (value < 0 ? '-' : '') + exponentNotation(decimal, decimal.digits.length - 1);
}
