import { recipeOf } from '@freshet/api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generatePassword } from './password.ts';

const generate = (password) => generatePassword(recipeOf(password)).toString();
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

test('a password has exactly what its recipe says', () => {
  const recipe = fc.record({
    letters: fc.nat(26),
    digits: fc.nat(10),
    symbols: fc.nat(4),
    noUpper: fc.boolean(),
    allowRepeat: fc.boolean(),
  });
  const property = fc.property(recipe, ({ letters, ...rest }) => {
    const text = generate({
      ...rest,
      length: letters + rest.digits + rest.symbols,
      symbolCharacters: '-_$@',
    });
    const counts = [rest.noUpper ? /[a-z]/g : /[a-z]/gi, /\d/g, /[-_$@]/g].map((pattern) =>
      count(text, pattern),
    );
    expect([...counts, text.length]).toEqual([
      letters,
      rest.digits,
      rest.symbols,
      letters + rest.digits + rest.symbols,
    ]);
    if (!rest.allowRepeat) expect(new Set(text).size).toBe(text.length);
  });
  fc.assert(property, { seed: 14 });
});

test('the kinds of character are in no fixed places', () => {
  const firsts = Array.from({ length: 400 }, () => generate({})[0]).join('');
  expect([/[a-z]/i, /\d/, /[^a-z\d]/i].map((pattern) => pattern.test(firsts))).toEqual([true, true, true]);
});

test.for([
  ['base64', 'Kysr'],
  ['base64url', 'Kysr'],
  ['base32', 'FMVSW==='],
  ['hex', '2b2b2b'],
])('the encoding %s', ([encoding, text]) => {
  expect(
    generate({ length: 3, digits: 0, symbols: 3, symbolCharacters: '+', allowRepeat: true, encoding }),
  ).toBe(text);
});
