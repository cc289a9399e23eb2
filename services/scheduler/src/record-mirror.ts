import { HOUR } from '@freshet/api';
import { decode, type TimerRecord, timerRecord } from '@freshet/bus';
import { within } from '@freshet/runtime';
import type { Redis } from 'ioredis';
import { rankOf } from './timer-state.ts';
import { COMMAND_DEADLINE_MS, PREFIX } from './timers.ts';
import type { RecordMirror } from './timer-records.ts';

/** Ranks are digits, and equally long. A record that waits must not expire, since it may be all that is left. */
const PUT_UNLESS_OLDER = `
  local rank, before = unpack(redis.call('HMGET', KEYS[1], 'rank', 'record'))
  if not rank or rank < ARGV[1] then
    redis.call('HSET', KEYS[1], 'rank', ARGV[1], 'record', ARGV[2])
    if ARGV[3] == '' then redis.call('PERSIST', KEYS[1]) else redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
  end
  return before
`;

/** The records of named timers in Redis, one hash for each. */
export function recordMirrorIn(redis: Redis): RecordMirror {
  const recordFrom = async (reply: Promise<unknown>): Promise<TimerRecord | undefined> => {
    const text = await within(COMMAND_DEADLINE_MS, 'Redis', reply);
    return typeof text === 'string' ? decode(timerRecord, Buffer.from(text)) : undefined;
  };
  const hashOf = (key: string): string => `${PREFIX}:named:${key}`;
  return {
    get: (key) => recordFrom(redis.hget(hashOf(key), 'record')),
    put(key, record) {
      const expiresIn = record.state === 'ended' ? HOUR : '';
      return recordFrom(
        redis.eval(PUT_UNLESS_OLDER, 1, hashOf(key), rankOf(record), JSON.stringify(record), expiresIn),
      );
    },
  };
}
