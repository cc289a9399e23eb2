import { expect, test } from 'vitest';
import { compileRenames } from './rename.ts';

test.for([
  ['(.*)', 'DB_$1', 'user', 'DB_user'],
  ['^', 'DB_', 'user', 'DB_user'],
  ['\\W', '_', 'a/b c', 'a_b_c'],
  ['(?P<head>\\w+)-(\\w+)', '${2}.${head}', 'a-b', 'b.a'],
  ['(?i)^APP_', '', 'app_user', 'user'],
  ['a*', '-', 'baac', '-b-c-'],
  ['(a)', '$1x|${1}x|$2|$$|$constructor', 'a', '|ax||$|'],
  ['(a)|(b)', '[$2]', 'ab', '[][b]'],
  ['(a+)+$', 'x', `${'a'.repeat(200)}!`, `${'a'.repeat(200)}!`],
])('%s to %s turns %s into %s', ([from, to, name, key]) => {
  expect(compileRenames([{ from, to }])(name)).toBe(key);
});

test.for([
  [[{ from: '(', to: '' }], /not a regular expression/],
  [[{ from: '(a)\\1', to: '' }], /no backreferences/],
  [[{ from: '.{1000}.{1000}.{1000}', to: '' }], /repeats too much/],
  [Array(16).fill({ from: '.', to: '$0$0$0$0' }), /far longer/],
])('refuses %j', ([rules, problem]) => {
  expect(() => compileRenames(rules)('name')).toThrow(problem);
});
