import { expect, test } from 'vitest';
import { emptyHistory } from '../history.ts';
import { check } from './check.ts';

const S = 1000;

// Each step adds to the history of the object `db`. Times are in seconds.
const request =
  (sent, more = {}) =>
  (history) =>
    history.requests.push({ id: 'r', object: 'db', sent: sent * S, acknowledged: true, ...more });
const withdrawn = (acknowledged, answered) =>
  request(10, {
    at: 20 * S,
    changes: [
      {
        sent: 12 * S,
        acknowledgedAt: acknowledged && acknowledged * S,
        answeredAt: answered && answered * S,
      },
    ],
  });
const read =
  (at, by = 'syncer-1') =>
  ({ reads }) =>
    reads.push({ object: 'db', at: at * S, number: reads.length + 1, version: 1, by });
const write =
  (at, number, more = {}) =>
  ({ writes }) =>
    writes.push({ object: 'db', at: at * S, read: number, version: 1, revision: `v${number}`, ...more });
const report =
  (at, number, began) =>
  ({ reports }) =>
    reports.push({ object: 'db', at: at * S, began: began * S, revision: `v${number}` });
const sync =
  (at, by, began = at) =>
  (history) => {
    const number = read(at, by)(history);
    write(at + 0.1, number)(history);
    report(at + 0.2, number, began)(history);
  };
const fault =
  (kind, start, end, more = {}) =>
  ({ faults }) =>
    faults.push({ kind, start: start * S, end: end * S, ...more });
const emptied = (at, heldInRedis = []) =>
  fault('nats-emptied', at, at + 2, { emptied: { at: (at + 1) * S, heldInRedis } });
const killed = (at, victim = 'syncer-1') => fault('syncer-killed', at, at, { victim });
const pausedUntil = (end) => [
  request(10),
  read(11),
  write(11.1, 2),
  fault('syncer-paused-writing', 11.1, end, { victim: 'syncer-1' }),
  report(end, 2, 11),
];
const polled =
  (seconds) =>
  ({ objects }) =>
    (objects[0].intervalMs = seconds * S);
const chained = ({ objects }) => objects.push({ name: 'copy', copies: 'db' });
const copy = (at, number) => write(at, number, { object: 'copy' });
const probe =
  (failure) =>
  ({ probes }) =>
    probes.push({ rule: 'health', at: 0, expected: 'an alarm', failure });

test.for([
  ['a request and its read', [request(10), sync(11)], []],
  ['a request without a read', [request(10)], ['unserved']],
  ['a request that still has time', [request(90)], []],
  ['a request that was not acknowledged', [request(10, { acknowledged: false })], []],
  ['a read for one that was not acknowledged', [request(10, { acknowledged: false }), sync(11)], []],
  ['a read that began before the request', [request(9), read(9.5), request(10), write(11, 2)], ['unserved']],
  ['a read that never reached the Secret', [request(10), read(11)], ['unserved']],
  ['a burst and one read', [request(10), request(10), request(10), sync(11)], []],
  ['a read 31 s late', [request(10), sync(41)], ['unserved', 'no reason']],
  ['a read 29 s after an outage', [request(10), fault('api-restarted', 9, 50), sync(79)], []],
  [
    'a read 31 s after an outage',
    [request(10), fault('api-restarted', 9, 50), sync(81)],
    ['unserved', 'no reason'],
  ],
  ['an outage after the deadline', [request(10), fault('api-restarted', 41, 99)], ['unserved']],
  ['a request that waits for Redis', [request(10), fault('redis-killed', 9, 99)], ['unserved']],

  ['a timed request and its read', [request(10, { at: 20 * S }), sync(20)], []],
  ['a timed request read early', [request(10, { at: 20 * S }), sync(19.999)], ['early', 'unserved']],
  ['a timed request read early, and again', [request(10, { at: 20 * S }), sync(19), sync(20)], ['early']],

  ['a cancelled request', [withdrawn(12)], []],
  ['a read for a cancelled request', [withdrawn(12), sync(20)], ['withdrawn']],
  ['a read for one whose cancel was not acknowledged', [withdrawn(), sync(20)], []],
  ['a read for one whose cancel came too late', [withdrawn(21), sync(22)], []],
  ['a read for one whose cancel NATS lost', [withdrawn(12), emptied(13, ['r']), sync(20)], []],
  [
    'a read for one whose cancel was taken up',
    [withdrawn(12, 12), emptied(13, ['r']), sync(20)],
    ['withdrawn'],
  ],

  ['a request that NATS lost', [request(10), emptied(11)], []],
  ['a request after NATS was emptied', [emptied(5), request(10)], ['unserved']],
  ['a request lost long before NATS was emptied', [request(10), emptied(50)], ['unserved']],
  ['a timed request that only NATS held', [request(10, { at: 20 * S }), emptied(11)], []],
  ['a timed request that Redis held', [request(10, { at: 20 * S }), emptied(11, ['r'])], ['unserved']],

  ['an earlier read over a later one', [request(10), sync(11), write(12, 1)], ['overwritten']],
  ['a value that the backend never gave', [write(12, 1, { version: 7 })], ['invented']],

  ['a read out of the blue', [sync(10)], ['no reason']],
  ['two reads for one request', [request(10), sync(11), sync(12)], ['no reason']],
  ['a read that a kill cut short', [request(10), read(11), killed(11.1), sync(21)], []],
  [
    'a write that a kill left unreported',
    [request(10), read(11), write(11.1, 2), killed(11.2), sync(21)],
    [],
  ],
  [
    'a repeat after the kill of another',
    [request(10), read(11), killed(11.1, 'syncer-2'), sync(21)],
    ['no reason'],
  ],
  ['a repeat of a sync that had finished', [request(10), sync(11), killed(11.5), sync(21)], ['no reason']],
  [
    'a paused sync that reports as its repeat begins',
    [...pausedUntil(21), read(21.02, 'syncer-2'), sync(22)],
    [],
  ],
  [
    'a paused sync that reported well before its repeat',
    [...pausedUntil(21), read(22, 'syncer-2'), sync(23)],
    ['no reason', 'no reason'],
  ],
  ['two repeats for one kill', [request(10), read(11), killed(11.1), read(12), sync(21)], ['no reason']],
  ['a repeat with no fault', [request(10), read(11), sync(21)], ['no reason']],
  ['a repeat after the lock ran out', [request(10), read(11), fault('nats-frozen', 11, 25), sync(26)], []],
  [
    'a repeat while the lock held',
    [request(10), read(11), fault('nats-restarted', 11, 12), sync(13)],
    ['no reason'],
  ],
  [
    'a repeat after an API outage',
    [request(10), read(11), fault('api-restarted', 11, 25), sync(26)],
    ['no reason'],
  ],

  ['polls on time', [polled(40), sync(36), sync(76)], []],
  ['a poll too soon', [polled(40), sync(30), sync(70)], ['no reason']],
  [
    'a poll too soon by a fast clock',
    [polled(40), fault('clocks-apart', 20, 35, { skewMs: 6 * S }), sync(30), sync(70)],
    [],
  ],
  ['a poll after one that was slow to read', [polled(40), sync(45, 'syncer-1', 40), sync(76)], []],
  [
    'a poll after a lastSync that cannot be',
    [polled(40), request(50), sync(36), sync(50, 'syncer-1', 0), sync(60), sync(96)],
    ['no reason'],
  ],
  ['polls that stop', [polled(40)], ['late']],
  ['a poll 29 s late without Redis', [polled(40), fault('redis-killed', 1, 99), sync(69)], []],
  ['a poll 31 s late without Redis', [polled(40), fault('redis-killed', 1, 99), sync(71)], ['late']],

  ['a chain that skips a version', [chained, request(10), sync(11), copy(12, 2)], []],
  ['a chain that stops', [chained, copy(1, 1), request(10), sync(11)], ['stale copy']],
  ['a chain that goes back', [chained, request(10), sync(11), copy(12, 2), copy(13, 1)], ['overwritten']],

  ['an alarm', [probe(undefined)], []],
  ['a service that claims to be ready', [probe('it says 200')], ['health']],
])('%s', ([, steps, broken]) => {
  const history = { ...emptyHistory(), objects: [{ name: 'db' }] };
  for (const step of [sync(0), ...steps]) step(history);
  expect(check(history, 100 * S).map(({ rule }) => rule)).toEqual(broken);
});
