import { nanos } from 'nats';
import { expect, test } from 'vitest';
import { completeSince } from './history.ts';

const config = { max_bytes: 1_000_000, max_msgs: 100, max_age: nanos(9000) };
const state = {
  first_seq: 5,
  last_seq: 14,
  messages: 10,
  bytes: 1000,
  first_ts: new Date(7000).toISOString(),
};

test.for([
  ['has dropped nothing', { first_seq: 1 }, 0],
  ['has room, and so drops only by age', {}, 1000],
  ['is at its limit in bytes', { bytes: 990_000 }, 7000],
  ['is at its limit in messages', { messages: 100, last_seq: 104 }, 7000],
])('how far back the history is complete, in a stream that %s', ([, change, expected]) => {
  expect(completeSince({ config, state: { ...state, ...change } }, 10_000)).toBe(expected);
});
