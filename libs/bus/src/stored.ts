import { type MsgRequest, NatsError, type StoredMsg } from 'nats';
import type { Bus } from './bus.ts';
import { API_ERRORS, isApiError } from './topology.ts';

const PAGE_SIZE = 32;

/** One message of a stream, if it is there. */
export async function storedMessage(
  bus: Bus,
  stream: string,
  query: MsgRequest,
): Promise<StoredMsg | undefined> {
  try {
    return await bus.manager.streams.getMessage(stream, query);
  } catch (error) {
    if (isApiError(error, API_ERRORS.messageNotFound)) return undefined;
    throw error;
  }
}

/** The messages of a stream, in order. Unlike a consumer, this also works on a queue, and takes nothing from it. */
export async function* storedMessages(
  bus: Bus,
  stream: string,
  firstSeq = 1,
  lastSeq = Infinity,
): AsyncGenerator<StoredMsg> {
  for (let next = firstSeq; next <= lastSeq;) {
    // The client's types lack this query, which servers have answered since 2.9. It skips the gaps in a stream.
    const queries = Array.from({ length: Math.min(PAGE_SIZE, lastSeq - next + 1) }, (_, index) => ({
      seq: next + index,
      next_by_subj: '>',
    }));
    for (const stored of await Promise.all(queries.map((query) => storedMessage(bus, stream, query)))) {
      if (!stored || stored.seq > lastSeq) return;
      if (stored.seq < next) continue;
      next = stored.seq + 1;
      yield stored;
    }
  }
}

/** Succeeds also if the message has gone already. */
export async function removeStored(bus: Bus, stream: string, seq: number): Promise<void> {
  await bus.manager.streams.deleteMessage(stream, seq, false).catch(async (error: unknown) => {
    // Servers differ in how they say that there is no such message.
    if (!(error instanceof NatsError && error.api_error) || (await storedMessage(bus, stream, { seq })))
      throw error;
  });
}
