import { expect, test } from 'vitest';
import { checkLeases } from './leases.ts';

const issued = ['a', 'b', 'c'].map((user) => ({ object: 'db', id: user, user, at: 0, by: 'syncer-1' }));
const write = (user, version) => ({ object: 'db', user, version });
const crashOf = (victim) => ({ kind: 'syncer-killed', victim, start: 5, end: 6 });

test.for([
  ['only the newest lease lives', {}, []],
  ['a replaced one lives on', { live: ['b', 'c'] }, ['forgotten']],
  ['a crash accounts for that', { live: ['b', 'c'], faults: [crashOf('syncer-1')] }, []],
  ["another's crash does not", { live: ['b', 'c'], faults: [crashOf('syncer-2')] }, ['forgotten']],
  [
    'one crash does not account for two',
    { live: ['a', 'b', 'c'], faults: [crashOf('syncer-1')] },
    ['forgotten'],
  ],
  ['a lease is revoked after it has left', { revoked: [{ id: 'a', version: 2, holds: 'c' }] }, []],
  ['a lease is revoked in the target', { revoked: [{ id: 'a', version: 1, holds: 'a' }] }, ['revoked']],
  [
    'a lease is written after its revocation',
    { revoked: [{ id: 'c', version: 1, holds: 'a' }] },
    ['revoked'],
  ],
])('%s', ([, { live = ['c'], revoked = [], faults = [] }, rules]) => {
  const violations = checkLeases({ issued, revoked, written: [write('a', 1), write('c', 2)] }, live, faults);
  expect(violations.map((text) => text.split(':')[0])).toEqual(rules);
});
