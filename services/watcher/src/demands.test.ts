import { abbreviate } from '@freshet/api';
import { expect, test } from 'vitest';
import { demandsOf } from './demands.ts';

const sync = {
  metadata: { namespace: 'shop' },
  spec: {
    ids: ['account'],
    sources: [
      { backend: 'vault', key: 'secret/db' },
      { backend: 'vault', keyPrefix: 'secret/settings' },
    ],
  },
  status: { ids: ['reported'], internal: { kept: { made: {}, written: {}, leases: [] } } },
};
const only = (id) => ({ ids: { [abbreviate([id])]: 5 } });

test.for([
  [{ name: 'db' }, { all: 5 }],
  [{ id: 'account' }, { all: 5 }],
  [{ id: 'secret/db' }, only('secret/db')],
  [{ id: 'secret/data/db' }, only('secret/db')],
  [{ id: 'reported' }, only('reported')],
  [{ id: 'secret/settings/a' }, { ids: {} }],
  [{ id: 'secret/db', rotate: 'true' }, { rotate: 5 }],
])('what %j asks of kept values', ([request, demands]) => {
  expect(demandsOf({ request, time: 5 }, sync, () => ({ spec: { vault: {} } }))).toEqual(demands);
});
