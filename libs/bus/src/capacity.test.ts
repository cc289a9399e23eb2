import { expect, test } from 'vitest';
import { freeCapacity } from './capacity.ts';

const state = { messages: 10, bytes: 1000, last_seq: 50 };

test.for([
  ['no limits', -1, -1, 0, { bytes: Infinity, messages: Infinity }],
  ['nothing handled', 1200, 10, 0, { bytes: 200, messages: 0 }],
  ['only what is gone was handled', 1200, 10, 40, { bytes: 200, messages: 0 }],
  ['some handled, each taken to be small', 1200, 10, 42, { bytes: 328, messages: 2 }],
  ['all handled', 1200, 10, 50, { bytes: 1200, messages: 10 }],
  ['more handled since the state was read', 1200, 10, 55, { bytes: 1200, messages: 10 }],
])('the room in a stream with %s', ([, max_bytes, max_msgs, handledUpTo, room]) => {
  expect(freeCapacity({ config: { max_bytes, max_msgs }, state }, handledUpTo)).toEqual(room);
});
