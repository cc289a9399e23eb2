import { describe, expect, test } from 'vitest';
import { DeferredRequests } from './deferred-requests.ts';
import { LateIds } from './late-ids.ts';

const MINUTE = 60_000;

/** freshet.due, from pairs of a time and a request, and a publisher that records what it is given. */
function standIns(requests, completeSince = 0) {
  const published = [];
  const history = {
    async *since(since) {
      for (const [time, request] of requests.toReversed()) if (time >= since) yield { time, request };
    },
    completeSince: async () => completeSince,
  };
  const publisher = {
    replay: async ({ name }, { time }) => published.push(`${name}@${time}`),
    replayLost: async ({ name }) => published.push(`${name}@lost`),
  };
  return { history, publisher, published };
}

describe('an object that gains an id', () => {
  const syncReadAt = (time) => ({
    metadata: { namespace: 'shop', name: 'db', uid: 'u' },
    status: { ids: ['a', 'b'], lastSync: new Date(time).toISOString(), internal: { idsSince: 100 } },
  });

  async function publishedBy(act, requests, { completeSince = 0, now = 200 } = {}) {
    const { history, publisher, published } = standIns(requests, completeSince);
    const sends = [];
    const put = (_key, send) => sends.push(send);
    act(new LateIds(history, publisher, { put, putWithOthers: put }, { now: () => now }));
    for (const send of sends) await send();
    return published;
  }
  const seen = (lateIds) => lateIds.onSync(syncReadAt(100), undefined);
  const inherited = (lateIds) => lateIds.checkAll([syncReadAt(100)]);
  const flood = Array.from({ length: 20_000 }, (_, index) => [101, { id: `other-${index}` }]);

  test.for([
    ['a request during the read', [[100, { id: 'a' }]], ['db@100']],
    ['a request before the read', [[99, { id: 'a' }]], []],
    ['a request for its namespace', [[100, { id: 'a', namespace: 'shop' }]], ['db@100']],
    ['a request for another namespace', [[100, { id: 'a', namespace: 'other' }]], []],
    ['a request for another kind', [[100, { id: 'a', kind: 'BucketAccess' }]], []],
    [
      'two requests by different ids',
      [
        [100, { id: 'a' }],
        [150, { id: 'b' }],
      ],
      ['db@150', 'db@100'],
    ],
    ['a request and then a flood', [[100, { id: 'a' }], ...flood], ['db@100']],
    ['only a flood', flood, []],
  ])('after %s, under the same leader or a new one', async ([, requests, expected]) => {
    expect(await publishedBy(seen, requests)).toEqual(expected);
    expect(await publishedBy(inherited, requests)).toEqual(expected);
  });

  test('is not read again for a request that came while its work waited in a queue', async () => {
    const act = (lateIds) => lateIds.onSync(syncReadAt(60 * MINUTE), undefined);
    expect(await publishedBy(act, [[MINUTE, { id: 'a' }]])).toEqual([]);
  });

  test('is read again if the stream has dropped what fired during the read, unless that is long past', async () => {
    expect(await publishedBy(seen, [], { completeSince: 150 })).toEqual(['db@lost']);
    expect(await publishedBy(inherited, [], { completeSince: 150, now: 60 * MINUTE })).toEqual([]);
  });
});

describe('requests for a namespace that cannot be listed', () => {
  function setUp(requests, completeSince) {
    const { history, publisher, published } = standIns(requests, completeSince);
    const state = { isRefused: true, stored: undefined, published, onMatch: async () => {} };
    let seq = 0;
    const store = {
      namespaces: async () => (state.stored ? ['shop'] : []),
      get: async () => state.stored,
      set: async (_namespace, since) => (state.stored = { since, seq: ++seq }),
      async remove(deferral) {
        if (deferral === state.stored) state.stored = undefined;
      },
    };
    const all = ['a', 'b', 'c'].map((name) => ({ namespace: 'shop', name, uid: name }));
    const matcher = {
      allIn: async () => (state.isRefused ? undefined : all),
      async match({ id }) {
        await state.onMatch();
        if (state.isRefused) return { matches: [], unlisted: ['shop'] };
        return { matches: all.filter(({ name }) => name === id), unlisted: [] };
      },
    };
    return Object.assign(state, {
      newLeader: () => new DeferredRequests(store, history, matcher, publisher),
    });
  }

  test('stay owed across leaders, and are then served once, to their matches only', async () => {
    const state = setUp([
      [1, { id: 'c' }],
      [2, { id: 'a' }],
      [3, { id: 'b', namespace: 'shop' }],
      [4, { id: 'c', namespace: 'other' }],
    ]);
    const first = state.newLeader();
    await Promise.all([first.defer('shop', 2), first.defer('shop', 3)]);
    await first.resume();
    await state.newLeader().defer('shop', 3);
    expect(state.published).toEqual([]);

    state.isRefused = false;
    const last = state.newLeader();
    await last.resume();
    await last.resume();
    expect(state.published).toEqual(['b@3', 'a@2']);
  });

  test.for([
    ['the listing is refused again', (state) => (state.isRefused = true)],
    ['another is deferred', (_state, deferred) => deferred.defer('shop', 9)],
  ])('stay owed if %s during the replay', async ([, disturb]) => {
    const state = setUp([[2, { id: 'a' }]]);
    const deferred = state.newLeader();
    await deferred.defer('shop', 2);
    state.isRefused = false;
    state.onMatch = () => disturb(state, deferred);
    await deferred.resume();
    expect(state.stored).toMatchObject({ since: 2 });
  });

  test('cause a read of all its objects if the stream has dropped some', async () => {
    const state = setUp([[5, { id: 'a' }]], 4);
    await state.newLeader().defer('shop', 2);
    state.isRefused = false;
    await state.newLeader().resume();
    expect(state.published).toEqual(['a@5', 'b@lost', 'c@lost']);
  });
});
