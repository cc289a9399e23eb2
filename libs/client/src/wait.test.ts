import { expect, test } from 'vitest';
import { Wait } from './wait.ts';

const object = (name) => ({ kind: 'SecretSync', namespace: 'shop', name });
const matched = (names, { what = 'matched', seq = 1, count = names.length } = {}) => ({
  type: `dev.freshet.${what}`,
  source: 'freshet/watcher',
  data: { requestId: 'r', seq, count, objects: names.map((name) => ({ ...object(name), ticket: 10 })) },
});
const answer = (name, served, what = 'changed', reason = 'Synced') => ({
  type: `dev.freshet.${what}`,
  data: { ...object(name), served, reason },
});
const cancelled = (data) => ({
  type: 'dev.freshet.cancelled',
  source: 'freshet/scheduler',
  data: { requestId: 'c', timerId: 'rot', count: 1, seq: 2, ...data },
});

test.for([
  ['its own read', [matched(['a']), answer('a', 10)], 'synced'],
  ['a later request that it was merged into', [matched(['a']), answer('a', 12)], 'synced'],
  ['an answer that overtook the match', [answer('a', 10), matched(['a'])], 'synced'],
  ['a read that began earlier', [matched(['a']), answer('a', 9)], 'timeout'],
  ['a poll', [matched(['a']), answer('a', undefined)], 'timeout'],
  ['another request of the same requestId', [matched([], { seq: 2 })], 'timeout'],
  [
    'only some of its matches',
    [matched(['a'], { what: 'matched-part', count: 2 }), matched(['b'], { count: 2 }), answer('b', 10)],
    'timeout',
  ],
  ['one failure', [matched(['a', 'b']), answer('a', 10), answer('b', 10, 'failed', 'Denied')], 'failed'],
  ['a value that is still expired', [matched(['a']), answer('a', 10, 'unchanged', 'Expired')], 'failed'],
  ['no match', [matched([])], 'unmatched'],
  ['the cancel of its timer', [cancelled()], 'cancelled'],
  [
    'the cancel of another timer',
    [cancelled({ timerId: 'other' }), cancelled({ namespace: 'shop' })],
    'timeout',
  ],
  ['a cancel that was sent before it', [cancelled({ seq: 0 })], 'timeout'],
  [
    'a cancel that came too late',
    [cancelled({ count: 0 }), matched(['a']), cancelled(), answer('a', 10)],
    'synced',
  ],
  ['a rejection', [{ type: 'dev.freshet.rejected', data: { requestId: 'r', message: 'no' } }], 'rejected'],
])('a wait that sees %s', ([, events, outcome]) => {
  const wait = new Wait({ request: { requestId: 'r', timerId: 'rot' }, seq: 1 });
  for (const event of events) wait.see(event);
  expect([wait.result.outcome, wait.isOver]).toEqual([outcome, outcome !== 'timeout']);
});
