import { randomInt } from 'node:crypto';
import { toBase32 } from '@exodus/bytes/base32.js';
import type { Recipe } from '@freshet/api';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';

const ENCODINGS: Record<Recipe['encoding'], (bytes: Buffer) => string> = {
  raw: (bytes) => bytes.toString(),
  base64: (bytes) => bytes.toString('base64'),
  base64url: (bytes) => bytes.toString('base64').replaceAll('+', '-').replaceAll('/', '_'),
  base32: (bytes) => toBase32(bytes, { padding: true }),
  hex: (bytes) => bytes.toString('hex'),
};

/** Every password that meets the recipe is equally likely. The API server has checked that there is one. */
export function generatePassword(recipe: Recipe): Buffer {
  const { length, digits, symbols, symbolCharacters, noUpper, allowRepeat, encoding } = recipe;
  const draw = (alphabet: Iterable<string>, count: number, putsBack: boolean): string[] => {
    const pool = [...alphabet];
    return Array.from({ length: count }, () => {
      const index = randomInt(pool.length);
      return putsBack ? pool.slice(index, index + 1) : pool.splice(index, 1);
    }).flat();
  };
  const characters = [
    ...draw(noUpper ? LOWER : LOWER + LOWER.toUpperCase(), length - digits - symbols, allowRepeat),
    ...draw('0123456789', digits, allowRepeat),
    ...draw(new Set(symbolCharacters), symbols, allowRepeat),
  ];
  return Buffer.from(ENCODINGS[encoding](Buffer.from(draw(characters, length, false).join(''))));
}
