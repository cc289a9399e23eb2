import { accept, type Parsed, refuse } from './parsed.ts';
import { quote } from './quote.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
  d: DAY,
};

/** One number with its unit, in syntax that both JavaScript and the API server's RE2 accept. */
export const DURATION_TERM = `([0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)(${Object.keys(UNITS).join('|')})`;
const TERMS = new RegExp(DURATION_TERM, 'g');
const DURATION = new RegExp(`^(?:${DURATION_TERM})+$`);

/** Reads a Go duration, with days added, as milliseconds. */
export function parseDuration(text: string): Parsed<number> {
  if (text === '0') return accept(0);
  if (!DURATION.test(text)) return refuse(`${quote(text)} is not a duration; write it like 90s, 1h30m or 7d`);
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(TERMS)) {
    total += Number(amount) * (UNITS[unit] ?? 0);
  }
  return accept(total);
}
