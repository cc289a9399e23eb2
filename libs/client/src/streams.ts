import { setTimeout } from 'node:timers/promises';
import {
  AckPolicy,
  type Consumer,
  DeliverPolicy,
  type JsMsg,
  nanos,
  type NatsConnection,
  NatsError,
} from 'nats';
import { isForbidden, whatIsForbidden } from './errors.ts';

const ACK_WAIT_MS = 10_000;
/** How long to keep trying to open a consumer while NATS is away. */
const TIMEOUT_MS = 10_000;
const CONSUMER_NOT_FOUND = 10_014;

export interface Reading {
  stream: string;
  subject: string;
  since?: Date;
  /** The name under which the broker remembers how far it has got. */
  durable?: string;
  /** How many messages of a durable consumer may be unacknowledged. */
  inFlight?: number;
}

/** Whatever is published after this has resolved will be read. */
export async function openConsumer(connection: NatsConnection, reading: Reading): Promise<Consumer> {
  const deadline = performance.now() + TIMEOUT_MS;
  for (; ; await setTimeout(250)) {
    try {
      return await openOnce(connection, reading);
    } catch (error) {
      if (isForbidden(error)) throw Object.assign(error, { message: whatIsForbidden(error) });
      const isPassing = error instanceof NatsError && !connection.isClosed();
      if (!isPassing || performance.now() > deadline) throw error;
    }
  }
}

async function openOnce(connection: NatsConnection, reading: Reading): Promise<Consumer> {
  const { stream, subject, since, durable, inFlight = 1 } = reading;
  const manager = await connection.jetstreamManager({ checkAPI: false });
  const { consumers } = connection.jetstream();
  const start = since
    ? { deliver_policy: DeliverPolicy.StartTime, opt_start_time: since.toISOString() }
    : {
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: (await manager.streams.info(stream)).state.last_seq + 1,
      };
  if (durable === undefined) return consumers.get(stream, { ...start, filterSubjects: subject });

  if (!/^[\w-]{1,128}$/.test(durable))
    throw new RangeError("a durable name takes letters, digits, '_' and '-'");
  // The prefix keeps users' consumers apart from Freshet's own.
  const name = `client-${durable}`;
  await manager.consumers.info(stream, name).catch((error: unknown) => {
    if (!(error instanceof NatsError) || error.api_error?.err_code !== CONSUMER_NOT_FOUND) throw error;
    const acks = { ack_policy: AckPolicy.Explicit, ack_wait: nanos(ACK_WAIT_MS), max_ack_pending: inFlight };
    return manager.consumers.add(stream, { durable_name: name, ...start, ...acks });
  });
  return consumers.get(stream, name);
}

/** The consumer's messages, until the signal aborts. A durable one that the broker has lost is made again. */
export async function* messagesOf(
  connection: NatsConnection,
  reading: Reading,
  first: Consumer,
  signal: AbortSignal,
): AsyncGenerator<JsMsg> {
  const isDurable = reading.durable !== undefined;
  for (
    let consumer: Consumer | undefined = first;
    !signal.aborted && !connection.isClosed();
    consumer = undefined
  ) {
    try {
      // Whatever a new stream holds has come since the old one was lost.
      consumer ??= await openConsumer(connection, { ...reading, since: new Date(0) });
      const messages = await consumer.consume({
        max_messages: isDurable ? 1 : 256,
        expires: 5000,
        abort_on_missing_resource: isDurable,
      });
      const stop = (): void => messages.stop();
      signal.addEventListener('abort', stop);
      try {
        if (!signal.aborted) yield* messages;
      } finally {
        signal.removeEventListener('abort', stop);
        stop();
      }
    } catch (error) {
      if (!isDurable || isForbidden(error)) throw error;
    }
    await setTimeout(500, undefined, { signal }).catch(() => {});
  }
}

/** Tells the broker that the message is being worked on, until the returned function is called. */
export function holding(message: JsMsg): () => void {
  const timer = setInterval(() => message.working(), ACK_WAIT_MS / 4).unref();
  return () => clearInterval(timer);
}

/** Undefined unless the message is a JSON object. */
export function bodyOf(message: JsMsg): object | undefined {
  try {
    const body: unknown = message.json();
    return typeof body === 'object' && body !== null ? body : undefined;
  } catch {
    return undefined;
  }
}
