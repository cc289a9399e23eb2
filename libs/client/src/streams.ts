import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import {
  AckPolicy,
  type Consumer,
  type ConsumerConfig,
  DeliverPolicy,
  type JetStreamManager,
  type JsMsg,
  nanos,
  type NatsConnection,
  NatsError,
} from 'nats';
import { isForbidden, whatIsForbidden } from './errors.ts';
import { atMost, ATTEMPT_MS, retry } from './retry.ts';

const ACK_WAIT_MS = 10_000;
/** The broker removes an ephemeral consumer that nobody has read for this long, such as that of a crashed process. */
const INACTIVE_MS = 10_000;
const WAIT_FOR_DELETE_MS = 250;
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

/** A message of a stream. Its time tells it from the one that has its sequence in a recreated stream. */
interface Position {
  seq: number;
  time: number;
}

/**
 * Reads a stream until the signal aborts, and replaces a consumer that the broker has lost. The ordered consumer
 * of nats.js would do that too, but it cannot be stopped while the broker refuses it, which lasts up to 15 minutes.
 */
export class StreamReader {
  #consumer: Consumer | undefined;
  /** The time at which a new consumer starts, or the message after which it does. */
  #position: Date | Position | undefined;

  constructor(
    private readonly connection: NatsConnection,
    private readonly reading: Reading,
    private readonly signal: AbortSignal,
  ) {
    this.#position = reading.since;
  }

  /** Whatever is published after this has resolved will be read. */
  async open(timeoutMs?: number): Promise<void> {
    const { connection, signal } = this;
    const { durable } = this.reading;
    if (durable !== undefined && !/^[\w-]{1,128}$/.test(durable))
      throw new RangeError("a durable name takes letters, digits, '_' and '-'");
    const isTransient = (error: unknown): boolean =>
      error instanceof NatsError && !isForbidden(error) && !connection.isClosed();
    try {
      await retry(() => this.#openOnce(), isTransient, { timeoutMs, signal });
    } catch (error) {
      if (signal.aborted) return;
      throw isForbidden(error) ? Object.assign(error, { message: whatIsForbidden(error) }) : error;
    }
  }

  async *messages(): AsyncGenerator<JsMsg> {
    const { connection, signal } = this;
    // A durable consumer is lost only with its stream, and whatever a new stream holds has come since.
    if (this.#isDurable) this.#position = new Date(0);
    while (!signal.aborted && !connection.isClosed()) {
      try {
        if (!this.#consumer) await this.open();
        if (this.#consumer) yield* this.#consume(this.#consumer);
      } catch (error) {
        if (isForbidden(error)) throw error;
      } finally {
        await this.#release();
      }
      await setTimeout(500, undefined, { signal }).catch(() => {});
    }
  }

  get #isDurable(): boolean {
    return this.reading.durable !== undefined;
  }

  async #openOnce(): Promise<void> {
    const { stream, subject, durable, inFlight = 1 } = this.reading;
    const manager = await this.connection.jetstreamManager({ checkAPI: false, timeout: ATTEMPT_MS });
    const start = await this.#start(manager);
    // The prefixes keep users' consumers apart from Freshet's own.
    const info = await (durable === undefined
      ? manager.consumers.add(stream, {
          ...start,
          name: `reader-${randomUUID()}`,
          filter_subject: subject,
          ack_policy: AckPolicy.None,
          inactive_threshold: nanos(INACTIVE_MS),
          mem_storage: true,
          num_replicas: 1,
        })
      : manager.consumers.info(stream, `client-${durable}`).catch((error: unknown) => {
          if (!(error instanceof NatsError) || error.api_error?.err_code !== CONSUMER_NOT_FOUND) throw error;
          return manager.consumers.add(stream, {
            ...start,
            durable_name: `client-${durable}`,
            ack_policy: AckPolicy.Explicit,
            ack_wait: nanos(ACK_WAIT_MS),
            max_ack_pending: inFlight,
          });
        }));
    this.#consumer = manager.jetstream().consumers.getPullConsumerFor(info);
    if (this.signal.aborted) await this.#release();
    else this.signal.addEventListener('abort', this.#onAbort);
  }

  async #start(manager: JetStreamManager): Promise<Partial<ConsumerConfig>> {
    const position = this.#position;
    if (position instanceof Date)
      return { deliver_policy: DeliverPolicy.StartTime, opt_start_time: position.toISOString() };
    const { state } = await manager.streams.info(this.reading.stream);
    const last = position ?? { seq: state.last_seq, time: Date.parse(state.last_ts) };
    this.#position = last;
    // All that the stream holds is new if it ends before the position or begins after it, as when it was made again.
    if (state.last_seq < last.seq || Date.parse(state.first_ts) > last.time)
      return { deliver_policy: DeliverPolicy.All };
    return { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: last.seq + 1 };
  }

  async *#consume(consumer: Consumer): AsyncGenerator<JsMsg> {
    const messages = await consumer.consume({
      max_messages: this.#isDurable ? 1 : 256,
      expires: 5000,
      abort_on_missing_resource: true,
    });
    const stop = (): void => messages.stop();
    this.signal.addEventListener('abort', stop);
    try {
      if (this.signal.aborted) return;
      let delivered = 0;
      for await (const message of messages) {
        if (!this.#isDurable) {
          // A gap means that a message was lost on its way, and only a new consumer sends it again.
          if (message.info.deliverySequence !== ++delivered) return;
          this.#position = { seq: message.seq, time: Math.ceil(message.info.timestampNanos / 1e6) };
        }
        yield message;
      }
    } finally {
      this.signal.removeEventListener('abort', stop);
      stop();
    }
  }

  readonly #onAbort = (): void => void this.#release();

  /** If the delete fails, the broker removes the consumer once it is inactive. */
  async #release(): Promise<void> {
    const consumer = this.#consumer;
    this.#consumer = undefined;
    this.signal.removeEventListener('abort', this.#onAbort);
    if (consumer && !this.#isDurable)
      await atMost(
        WAIT_FOR_DELETE_MS,
        consumer.delete().catch(() => {}),
      );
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
