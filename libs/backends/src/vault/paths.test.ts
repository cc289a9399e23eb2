import { expect, test } from 'vitest';
import { apiPath, canonicalKey, possibleSpellings } from './paths.ts';

test.for([
  ['kv2', 'teams/kv/db', 'teams/kv/db', 'teams/kv/data/db'],
  ['kv2', '/teams//kv/data/db/', 'teams/kv/db', 'teams/kv/data/db'],
  ['kv2', 'teams/kv/data/data/db', 'teams/kv/data/db', 'teams/kv/data/data/db'],
  ['kv2', 'teams/kv/data', 'teams/kv/data', 'teams/kv/data/data'],
  ['kv1', 'teams/kv/data/db', 'teams/kv/data/db', 'teams/kv/data/db'],
])('in %s, %s is %s, read at %s', ([engine, key, canonical, path]) => {
  const mount = { path: 'teams/kv/', engine };
  expect([canonicalKey(mount, key), apiPath(mount, key)]).toEqual([canonical, path]);
  expect(possibleSpellings(key)).toContain(canonical);
});
