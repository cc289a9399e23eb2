import * as z from 'zod';
import { cel } from './fields.ts';

const DEFAULT_LENGTH = 24;
const DEFAULT_SYMBOLS = '~!@#$%^&*()_+`-={}|[]\\:"<>?,./';

const least = (a: string, b: string): string => `(${a} < ${b} ? ${a} : ${b})`;
const fieldOr = (field: string, fallback: string | number): string =>
  `(has(self.${field}) ? self.${field} : ${fallback})`;

// The same defaults as in `recipeOf`, for the API server.
const LENGTH = fieldOr('length', DEFAULT_LENGTH);
const MAY_REPEAT = fieldOr('allowRepeat', 'false');
const SYMBOL_CHOICES = `(has(self.symbolCharacters) ? size(self.symbolCharacters) : ${DEFAULT_SYMBOLS.length})`;
const quarterUpTo = (choices: string): string =>
  `(${MAY_REPEAT} ? ${LENGTH} / 4 : ${least(`${LENGTH} / 4`, choices)})`;
const DIGITS = fieldOr('digits', quarterUpTo('10'));
const SYMBOLS = fieldOr('symbols', quarterUpTo(SYMBOL_CHOICES));
const LETTERS = `${LENGTH} - ${DIGITS} - ${SYMBOLS}`;

/** RE2 has no back-references, so each symbol has its own alternative. */
const ANY_SYMBOL_TWICE = Array.from(
  `${DEFAULT_SYMBOLS}'; `,
  (symbol) => `\\x${symbol.charCodeAt(0).toString(16)}`,
)
  .map((symbol) => `${symbol}.*${symbol}`)
  .join('|');

const count = z.int().min(0).max(4096);

export const password = z
  .object({
    length: count
      .min(1)
      .optional()
      .describe(`How many characters it has, before any encoding. Default: ${DEFAULT_LENGTH}.`),
    digits: count
      .optional()
      .describe('How many of them are digits. Default: a quarter, and without allowRepeat at most 10.'),
    symbols: count
      .optional()
      .describe(
        'How many of them are symbols. Default: a quarter, and without allowRepeat at most one of each.',
      ),
    symbolCharacters: z
      .string()
      .max(64)
      .regex(/^[ -/:-@[-`{-~]+$/)
      .optional()
      .describe(
        'The symbols to choose from, out of ASCII. Default: all but the apostrophe, the semicolon and the space.',
      ),
    noUpper: z.boolean().optional().describe('Use no upper-case letters.'),
    allowRepeat: z.boolean().optional().describe('Let a character appear more than once.'),
    encoding: z
      .enum(['raw', 'base64', 'base64url', 'base32', 'hex'])
      .optional()
      .describe('How the password is written into the Secret. Default: raw.'),
  })
  .meta(
    cel(
      [
        `${LETTERS} >= 0`,
        'digits and symbols, each a quarter by default, come to more than length; lower them, or raise length',
      ],
      [`${MAY_REPEAT} || ${DIGITS} <= 10`, 'there are only 10 digits; lower digits, or set allowRepeat'],
      [
        `${MAY_REPEAT} || ${SYMBOLS} <= ${SYMBOL_CHOICES}`,
        'there are too few symbolCharacters; lower symbols, or set allowRepeat',
      ],
      [
        `${MAY_REPEAT} || ${LETTERS} <= (${fieldOr('noUpper', 'false')} ? 26 : 52)`,
        'there are too few letters for this length; lower it, or set allowRepeat',
      ],
      [
        `${MAY_REPEAT} || !has(self.symbolCharacters) || !self.symbolCharacters.matches(r'${ANY_SYMBOL_TWICE}')`,
        'symbolCharacters has a character twice; remove one',
      ],
    ),
  );

export type Password = z.infer<typeof password>;
export type Recipe = Required<Password>;

/** With every default filled in, so that writing one out is no edit. */
export function recipeOf(given: Password): Recipe {
  const { length = DEFAULT_LENGTH, symbolCharacters = DEFAULT_SYMBOLS } = given;
  const { noUpper = false, allowRepeat = false, encoding = 'raw' } = given;
  const quarter = (choices: number): number =>
    Math.min(Math.floor(length / 4), allowRepeat ? Infinity : choices);
  const { digits = quarter(10), symbols = quarter(symbolCharacters.length) } = given;
  return { length, digits, symbols, symbolCharacters, noUpper, allowRepeat, encoding };
}
