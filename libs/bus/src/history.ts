import { DUE_STREAM, dueRequest, type DueRequest } from '@freshet/api';
import { millis, type StreamInfo } from 'nats';
import type { Bus } from './bus.ts';
import { decode, messageId } from './delivery.ts';
import { fits, freeCapacity } from './capacity.ts';
import { storedMessage } from './stored.ts';

const PAGE_SIZE = 32;
/** A stream with less room than this, a few of the largest requests, is taken to be pushing out its oldest. */
const NEARLY_FULL = { bytes: 64 * 1024, messages: 1 };

export interface FiredRequest {
  request: DueRequest;
  /** The identity of its message on freshet.due. */
  id: string;
  seq: number;
  /** When it fired, by the broker's clock. */
  time: number;
  /** When it was stored on freshet.requeue, by the same clock, if that is known. */
  askedAt?: number;
}

/** The requests that freshet.due still keeps, handled or not. */
export interface RequestHistory {
  /** Those that fired at this time or later, newest first. */
  since(time: number): AsyncIterable<FiredRequest>;
  /** The stream's limits may have dropped requests that fired before this time. */
  completeSince(): Promise<number>;
}

export function requestHistory(bus: Bus): RequestHistory {
  return {
    since: (time) => firedSince(bus, time),
    completeSince: async () => completeSince(await bus.manager.streams.info(DUE_STREAM), Date.now()),
  };
}

export function completeSince(info: Pick<StreamInfo, 'config' | 'state'>, now: number): number {
  const { config, state } = info;
  if (state.first_seq <= 1) return 0;
  if (state.messages > 0 && !fits(freeCapacity(info), NEARLY_FULL)) return Date.parse(state.first_ts);
  return config.max_age > 0 ? now - millis(config.max_age) : 0;
}

async function* firedSince(bus: Bus, since: number): AsyncGenerator<FiredRequest> {
  const { state } = await bus.manager.streams.info(DUE_STREAM);
  if (state.messages === 0 || Date.parse(state.last_ts) < since) return;
  for (let newest = state.last_seq; newest >= state.first_seq; newest -= PAGE_SIZE) {
    const length = Math.min(PAGE_SIZE, newest - state.first_seq + 1);
    const page = Array.from({ length }, (_, index) =>
      storedMessage(bus, DUE_STREAM, { seq: newest - index }),
    );
    for (const stored of await Promise.all(page)) {
      if (!stored) continue;
      const { seq } = stored;
      const time = stored.time.getTime();
      if (time < since) return;
      const request = decode(dueRequest, stored.data);
      if (request) yield { request, id: messageId(time, seq), seq, time };
    }
  }
}
