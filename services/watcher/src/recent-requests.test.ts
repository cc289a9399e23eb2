import { expect, test } from 'vitest';
import { RecentRequests, REMEMBER_MS } from './recent-requests.ts';

const sync = { metadata: { namespace: 'shop' }, status: { ids: ['a'], internal: { idsSince: 100 } } };

test.for([
  ['during the read', [[100, { id: 'a' }]], 1],
  ['before the read', [[99, { id: 'a' }]], 0],
  ['for its namespace', [[100, { id: 'a', namespace: 'shop' }]], 1],
  ['for another namespace', [[100, { id: 'a', namespace: 'other' }]], 0],
  ['for another kind', [[100, { id: 'a', kind: 'BucketAccess' }]], 0],
  [
    'long ago',
    [
      [100, { id: 'a' }],
      [101 + REMEMBER_MS, { id: 'b' }],
    ],
    0,
  ],
])('an object that gains an id, and a request %s', ([, requests, missed]) => {
  const recent = new RecentRequests();
  for (const [time, request] of requests) recent.add({ id: `${time}`, time, request });
  expect(recent.missedBy(sync)).toHaveLength(missed);
});
