import { expect, test } from 'vitest';
import { reachesUnder } from './grants.ts';
import { prefixesAbove, prefixesOf } from './prefixes.ts';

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

test.for([
  ['teams/{namespace}/*', 'teams/shop', true],
  ['teams/{namespace}/*', 'teams/shop/deep/', true],
  ['teams/{namespace}/*', 'teams', true],
  ['teams/{namespace}/*', 'teams/shopping', false],
  ['teams/shop/db', 'teams/shop', true],
  ['teams/shop', 'teams/shop', false],
  ['*', 'anything', true],
])('the pattern %s reaches under %s: %s', ([pattern, prefix, reaches]) => {
  expect(reachesUnder([pattern], 'shop', prefix, (key) => key)).toBe(reaches);
});
