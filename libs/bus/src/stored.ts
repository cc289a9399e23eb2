import { type MsgRequest, NatsError, type StoredMsg } from 'nats';
import type { Bus } from './bus.ts';
import { API_ERRORS, isApiError } from './topology.ts';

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

/** Succeeds also if the message has gone already. */
export async function removeStored(bus: Bus, stream: string, seq: number): Promise<void> {
  await bus.manager.streams.deleteMessage(stream, seq, false).catch(async (error: unknown) => {
    // Servers differ in how they say that there is no such message.
    if (!(error instanceof NatsError && error.api_error) || (await storedMessage(bus, stream, { seq })))
      throw error;
  });
}
