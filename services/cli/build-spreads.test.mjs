import { expect, test } from 'vitest';
import { withoutLeadingSpreads } from './build-spreads.mjs';

test('only an object literal that goes on after a spread is changed', () => {
  const untouched = 'const { ...rest } = a; f({ ...a }, { b, ...a }, [...a, b], "{ ...a, b }");';
  expect(withoutLeadingSpreads(untouched)).toBe(untouched);
});

test.for(['({ ...a, b: { ...a, c: 2 } })', '({ ...undefined, ...a })', '({ /* é */ ...a, c: 3, })'])(
  '%s keeps its meaning, also with a key that is named __proto__',
  (source) => {
    const a = JSON.parse('{"c": 1, "__proto__": {"x": 1}}');
    const changed = withoutLeadingSpreads(source);
    // oxlint-disable-next-line no-implied-eval
    const [before, after] = [source, changed].map((text) => new Function('a', `return ${text}`)(a));

    expect(changed).not.toBe(source);
    expect(JSON.stringify(after)).toBe(JSON.stringify(before));
    expect(Object.getPrototypeOf(after)).toBe(Object.prototype);
  },
);
