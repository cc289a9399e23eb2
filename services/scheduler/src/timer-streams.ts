import {
  type BoundedStream,
  type Bus,
  readTimerRecord,
  replaceTimerRecord,
  storedDelivery,
  storedMessages,
  STREAMS,
} from '@freshet/bus';
import type { RequeueStream } from './queued-messages.ts';
import type { RecordStream } from './timer-records.ts';

/** Kept free of requests that can wait on freshet.requeue, for those that are due and for cancels. */
const RESERVE = { bytes: 8 * 1024 * 1024, messages: 10_000 };

export function recordStreamOn(bus: Bus, stream: BoundedStream): RecordStream {
  return {
    read: (key) => readTimerRecord(bus, key),
    replace: (key, stored, record) => replaceTimerRecord(bus, stream, key, stored, record),
    requireRoomToWait: () => stream.requireRoom(RESERVE),
    createdAt: async () => Date.parse((await bus.manager.streams.info(stream.name)).created),
  };
}

export function requeueStreamOn(bus: Bus): RequeueStream {
  const { name } = STREAMS.requeue;
  return {
    async extent() {
      const { created, state } = await bus.manager.streams.info(name);
      return {
        created,
        firstSeq: state.first_seq,
        lastSeq: state.last_seq,
        lastTime: Date.parse(state.last_ts),
      };
    },
    async *read(firstSeq, lastSeq) {
      for await (const stored of storedMessages(bus, name, firstSeq, lastSeq)) yield storedDelivery(stored);
    },
  };
}
