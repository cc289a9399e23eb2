import type { Budget } from '../budget.ts';
import { Problem } from '../errors.ts';
import { checkStringSize, MAX_NUMBER_LENGTH } from '../limits.ts';
import { exponentNotation, fixedNotation, parseDecimal, toDecimal, toInteger } from '../values/decimal.ts';
import { encodeRune, runeEnd } from '../values/utf8.ts';
import { type Bytes, DecodedNumber, type Numeric } from '../values/value.ts';
import { goQuote } from './go-quote.ts';
import { printScalar, type Scalar } from './print.ts';

export interface Directive {
  readonly verb: string;
  readonly flags: ReadonlySet<string>;
  readonly width: number;
  readonly precision: number | undefined;
}

const BASES = new Map([
  ['d', { radix: 10, prefix: '' }],
  ['b', { radix: 2, prefix: '0b' }],
  ['o', { radix: 8, prefix: '0' }],
  ['x', { radix: 16, prefix: '0x' }],
  ['X', { radix: 16, prefix: '0x' }],
]);
const DEFAULT_PLACES = 6;
/** All that `toExponential` gives. */
const MOST_PLACES = 100;

export function mismatch(): Problem {
  return new Problem(
    'a printf verb is not supported or does not fit its value; use %s for strings, %d for whole numbers, or %v',
  );
}

export function applyVerb(value: Scalar, directive: Directive, budget: Budget): Bytes {
  const { verb, flags } = directive;
  budget.spend(2);
  if (flags.has('#') && !BASES.has(verb)) throw mismatch();
  if (typeof value === 'string') return pad(formatString(value, directive, budget), directive, budget);
  if (typeof value !== 'boolean') return formatNumber(value, directive, budget);
  if (verb !== 't' && verb !== 'v') throw mismatch();
  return pad(String(value), directive, budget);
}

/** Width counts characters, not bytes. */
function pad(text: Bytes, { flags, width }: Directive, budget: Budget, mayUseZeros = true): Bytes {
  budget.spendOnScan(2 * Math.min(width, text.length));
  let missing = width;
  for (let at = 0; at < text.length && missing > 0; at = runeEnd(text, at)) missing--;
  if (flags.has('-')) return text + ' '.repeat(missing);
  return (mayUseZeros && flags.has('0') ? '0' : ' ').repeat(missing) + text;
}

function firstRunes(text: Bytes, count: number | undefined, budget: Budget): Bytes {
  if (count === undefined) return text;
  budget.spendOnScan(2 * Math.min(count, text.length));
  let end = 0;
  for (let taken = 0; taken < count && end < text.length; taken++) end = runeEnd(text, end);
  return text.slice(0, end);
}

function formatString(text: Bytes, { verb, flags, precision }: Directive, budget: Budget): Bytes {
  if (verb === 's' || verb === 'v') return firstRunes(text, precision, budget);
  if (verb === 'q' && !flags.has('+')) return goQuote(firstRunes(text, precision, budget), budget);
  if (verb !== 'x' && verb !== 'X') throw mismatch();
  const bytes = Buffer.from(text.slice(0, precision), 'latin1');
  checkStringSize(2 * bytes.length);
  if (bytes.length === 0) return '';
  const prefix = flags.has('#') ? '0x' : '';
  let digits = bytes.toString('hex');
  if (flags.has(' ')) {
    budget.spend(bytes.length);
    digits = digits.replace(/..(?!$)/g, `$& ${prefix}`);
  }
  return verb === 'X' ? (prefix + digits).toUpperCase() : prefix + digits;
}

function formatNumber(value: Numeric, directive: Directive, budget: Budget): Bytes {
  const { verb, flags, precision } = directive;
  if (/[eEfF]/.test(verb)) return formatFloat(value, directive, budget);
  if (verb === 'v' && precision === undefined) {
    const text = printScalar(value, budget);
    const sign = signOf(text.startsWith('-'), flags.has(' ') ? new Set(' ') : new Set());
    return padSigned(sign, text.replace(/^-/, ''), directive, budget);
  }
  const integer = toInteger(value, budget);
  if (integer === undefined) throw mismatch();
  if (verb === 'c') return pad(encodeRune(Number(integer)), directive, budget);
  return formatInteger(integer, directive, budget);
}

function formatInteger(value: bigint, directive: Directive, budget: Budget): Bytes {
  const { verb, flags, width, precision } = directive;
  const base = BASES.get(verb);
  if (!base) throw mismatch();
  const sign = signOf(value < 0n, flags);
  const fillsWidth = flags.has('0') && !flags.has('-');
  const bare = value === 0n && precision === 0 ? '' : (value < 0n ? -value : value).toString(base.radix);
  const digits = bare.padStart(precision ?? (fillsWidth ? width - sign.length : 0), '0');
  const prefix = flags.has('#') && !(verb === 'o' && digits.startsWith('0')) ? base.prefix : '';
  const text = digits === '' ? '' : sign + prefix + digits;
  return pad(verb === 'X' ? text.toUpperCase() : text, directive, budget, false);
}

function formatFloat(value: Numeric, directive: Directive, budget: Budget): Bytes {
  const { verb, flags, precision = DEFAULT_PLACES } = directive;
  budget.spend(30);
  let decimal = toDecimal(value, budget);
  if (Math.abs(decimal.point) > MAX_NUMBER_LENGTH) throw mismatch();
  // Go rounds the nearest float64, in which 2.675 is a little less. Whole numbers keep all their digits.
  if (decimal.point < decimal.digits.length) {
    const nearest = Number(value instanceof DecodedNumber ? value.text : value);
    if (Number.isFinite(nearest)) decimal = parseDecimal(nearest.toExponential(MOST_PLACES));
  }
  const digits = (/[fF]/.test(verb) ? fixedNotation : exponentNotation)(decimal, precision);
  const sign = signOf(decimal.sign < 0, flags);
  return padSigned(sign, verb === 'E' ? digits.toUpperCase() : digits, directive, budget);
}

function signOf(isNegative: boolean, flags: ReadonlySet<string>): string {
  if (isNegative) return '-';
  return ['+', ' '].find((flag) => flags.has(flag)) ?? '';
}

/** Zeros go after the sign, and spaces before it. */
function padSigned(sign: string, digits: string, directive: Directive, budget: Budget): Bytes {
  const { flags, width } = directive;
  const filled = flags.has('0') && !flags.has('-') ? digits.padStart(width - sign.length, '0') : digits;
  return pad(sign + filled, directive, budget);
}
