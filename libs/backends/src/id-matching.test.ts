import { expect, test } from 'vitest';
import { prefixesAbove, prefixesOf } from './id-matching.ts';

test.for([
  ['app', 'app/db', true],
  ['app/', 'app/deep/db', true],
  ['app', 'apple/db', false],
  ['app', 'app', false],
  ['app/prod', '/app/prod/db', true],
  ['secret/data/app', 'secret/app/db', true],
  ['secret/data/app', 'secret/data/app/db', true],
  ['/app/data', '/app/db', false],
  ['/', '/db', true],
  ['/', 'account-42', false],
  ['app', 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:app/db-AbCdEf', true],
  ['/app', 'arn:aws:ssm:eu-west-1:123456789012:parameter/app/db', true],
])('the prefix %s and the id %s match: %s', ([keyPrefix, id, matches]) => {
  const prefixes = prefixesOf({ spec: { sources: [{ keyPrefix }] } });
  expect(prefixesAbove(id).some((prefix) => prefixes.includes(prefix))).toBe(matches);
});
