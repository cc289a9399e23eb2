import { DUE_STREAM, DUE_SUBJECT } from '@freshet/api/wire';
import type { NatsConnection } from 'nats';
import type { DueRequest } from './messages.ts';
import { bodyOf, holding, StreamReader } from './streams.ts';

const MAX_RETRY_MS = 60_000;
/** A request that waits for its retry counts among these, and must not block the others. */
const IN_FLIGHT = 10_000;

export interface DueOptions {
  /** Your controller's name. Its replicas share the requests, and none is missed while all are down, for 24 hours. */
  durable: string;
  /** Where to begin the first time. Default: now. */
  since?: Date;
  /** Called when the handler has thrown. The request comes again, after a pause that grows to a minute. */
  onError?(error: unknown, request: DueRequest): void;
  signal?: AbortSignal;
}

export interface DueConsumer {
  /** Resolves when it has stopped and has finished the request in hand. Rejects if NATS forbids it, or onError throws. */
  done: Promise<void>;
}

/** `messageId` is the same when one request is delivered again, and for no other, even of the same requestId. */
export type DueHandler = (request: DueRequest, messageId: string) => void | Promise<void>;

export async function consumeDue(
  connection: NatsConnection,
  options: DueOptions,
  handle: DueHandler,
  signal: AbortSignal,
): Promise<DueConsumer> {
  const reading = {
    stream: DUE_STREAM,
    subject: DUE_SUBJECT,
    durable: options.durable,
    since: options.since,
    inFlight: IN_FLIGHT,
  };
  const reader = new StreamReader(connection, reading, signal);
  await reader.open();

  async function run(): Promise<void> {
    for await (const message of reader.messages()) {
      const request = bodyOf(message) as DueRequest | undefined;
      const release = holding(message);
      try {
        if (request) await handle(request, `${Math.floor(message.info.timestampNanos / 1e6)}-${message.seq}`);
        message.ack();
      } catch (error) {
        message.nak(Math.min(500 * 2 ** message.info.deliveryCount, MAX_RETRY_MS));
        if (request) options.onError?.(error, request);
      } finally {
        release();
      }
    }
  }
  return { done: run() };
}
