import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesGlob } from './glob.ts';

test('agrees with the regular expression that it stands for', () => {
  const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 });
  fc.assert(
    fc.property(textOf('ab/*'), textOf('ab/'), (pattern, text) => {
      expect(matchesGlob(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
