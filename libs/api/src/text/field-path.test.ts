import { expect, test } from 'vitest';
import { FIELD_PATH, valuesAt } from './field-path.ts';

const object = {
  spec: { refs: [{ name: 'a' }, {}, { name: 'b' }] },
  metadata: { annotations: { 'example.org/id': 'c' } },
};

test.for([
  ['spec.refs[*].name', ['a', 'b']],
  ['.spec.refs[2].name', ['b']],
  ["metadata.annotations['example.org/id']", ['c']],
  ['spec.constructor', []],
  ['status.atProvider.id', []],
])('%s', ([path, values]) => {
  expect([FIELD_PATH.test(path), valuesAt(object, path)]).toEqual([true, values]);
});

test.for(['', 'spec..refs', 'spec.refs[?(@.a)]', '{.spec}'])('%j is no path', (path) => {
  expect(FIELD_PATH.test(path)).toBe(false);
});
