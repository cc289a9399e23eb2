import { setMaxListeners } from 'node:events';
import { NATS_URL_FORM, parseNatsUrls } from '@freshet/api/wire';
import { connect as connectToNats, type ConnectionOptions, type NatsConnection } from 'nats';
import { type CancelResult, CancelWait } from './cancel.ts';
import { type NatsAccess, openConnection } from './connection.ts';
import { consumeDue, type DueConsumer, type DueHandler, type DueOptions } from './due.ts';
import { AccessError } from './errors.ts';
import { type EventOptions, type EventStream, followEvents } from './events.ts';
import type { CancelMessage, CancelRequest, EventKind, FreshetEvent, RequeueRequest } from './messages.ts';
import { cancelMessage, notStored, plainForm, type Receipt, type RequeueOptions, send } from './requeue.ts';
import { atMost, RETRY_FOR_MS } from './retry.ts';
import { type Progress, Wait, type WaitResult } from './wait.ts';

const DEFAULT_WAIT_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface WaitOptions {
  /** How long to wait once the request's time has come. Default: a minute. */
  timeoutMs?: number;
  /** Called for each match as it is done. */
  onProgress?: Progress;
  /** Ends the wait with an exception. The request itself stands. */
  signal?: AbortSignal;
}

interface Waiting<Result> {
  see(event: FreshetEvent): void;
  readonly isOver: boolean;
  readonly result: Result;
}

/** Connects to NATS, and reconnects for ever. A URL may hold user:password@ or token@. */
export function connect(urls: string, access?: NatsAccess): Promise<Freshet>;
export function connect(server: string | ConnectionOptions): Promise<Freshet>;
export async function connect(server: string | ConnectionOptions, access: NatsAccess = {}): Promise<Freshet> {
  const forEver = { maxReconnectAttempts: -1 };
  const connection = await (typeof server === 'string'
    ? openConnection(urlsIn(server), access, forEver)
    : connectToNats({ ...forEver, ...server }));
  return new Freshet(connection, { ownsConnection: true });
}

function urlsIn(text: string): URL[] {
  const urls = parseNatsUrls(text.trim());
  if (!urls) throw new AccessError('url', `is wrong: it must be ${NATS_URL_FORM}`);
  return urls;
}

export class Freshet {
  readonly #closing = new AbortController();
  readonly #consumers = new Set<Promise<unknown>>();
  readonly #ownsConnection: boolean;
  readonly #requester: string;

  /** Uses a connection that you have. close() leaves it open. `requester` is for the requests that name none. */
  constructor(
    readonly connection: NatsConnection,
    { ownsConnection = false, requester = '' } = {},
  ) {
    this.#ownsConnection = ownsConnection;
    this.#requester = requester;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves once NATS has stored the request, from when on it is certain to be served. */
  async requeue(request: RequeueRequest, options: RequeueOptions = {}): Promise<Receipt> {
    return send(this.connection.jetstream(), plainForm(request), options, this.#requester);
  }

  /**
   * Resolves once every match has had a read that began after the request, or cannot have one. With `version` or
   * `expectChange`, it also waits until that read is no longer repeated.
   */
  async requeueAndWait(request: RequeueRequest, options: WaitOptions = {}): Promise<WaitResult> {
    const plain = plainForm(request);
    const delayMs = Math.max(0, Date.parse(plain.at ?? '') - Date.now() || 0);
    return this.#sendAndWait(plain, delayMs, options, (receipt) => new Wait(receipt, options.onProgress));
  }

  /** Resolves once NATS has stored the cancel. It removes the pending request that has this timerId, if any. */
  async cancel(request: CancelRequest, options: RequeueOptions = {}): Promise<Receipt<CancelMessage>> {
    return send(this.connection.jetstream(), cancelMessage(request), options, this.#requester);
  }

  /** Resolves once a scheduler has taken up the cancel, and says whether a request was pending. */
  async cancelAndWait(
    request: CancelRequest,
    options: Omit<WaitOptions, 'onProgress'> = {},
  ): Promise<CancelResult> {
    return this.#sendAndWait(cancelMessage(request), 0, options, (receipt) => new CancelWait(receipt));
  }

  /** The events from now on, or from `since`, at least once and in order. */
  events<Kind extends EventKind = EventKind>(options: EventOptions<Kind> = {}): EventStream<Kind> {
    return followEvents(this.connection, options, this.#until(options.signal)) as EventStream<Kind>;
  }

  /** Hands each request whose time has come to the handler, one at a time and at least once. */
  async consumeDue(options: DueOptions, handle: DueHandler): Promise<DueConsumer> {
    const consumer = await consumeDue(this.connection, options, handle, this.#until(options.signal));
    const ended: Promise<unknown> = consumer.done
      .catch(() => {})
      .finally(() => this.#consumers.delete(ended));
    this.#consumers.add(ended);
    // A promise of its own, so that a failure that nobody handles is not swallowed with the one above.
    return { done: consumer.done.then(() => {}) };
  }

  /** Ends all iterations, waits and consumers. It gives a handler that is at work ten seconds to finish. */
  async close(): Promise<void> {
    this.#closing.abort();
    await atMost(10_000, Promise.all(this.#consumers));
    if (!this.#ownsConnection) return;
    // The flush sends the last acknowledgements, and would wait for ever for a server that is away.
    await atMost(
      1000,
      this.connection.flush().catch(() => {}),
    );
    await this.connection.close();
  }

  async #sendAndWait<Message, Result>(
    message: Message,
    delayMs: number,
    { timeoutMs = DEFAULT_WAIT_MS, signal }: WaitOptions,
    startWait: (receipt: Receipt<Message>) => Waiting<Result>,
  ): Promise<Result> {
    const deadline = performance.now() + delayMs + timeoutMs;
    const retryForMs = (): number => Math.min(deadline - performance.now(), RETRY_FOR_MS);
    const aborted = this.#until(signal);
    const over = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    try {
      const events = followEvents(this.connection, {}, AbortSignal.any([aborted, over.signal]), retryForMs());
      await events.ready.catch((error: unknown) => {
        throw notStored(error);
      });
      const sending = { signal: aborted, timeoutMs: retryForMs() };
      const wait = startWait(await send(this.connection.jetstream(), message, sending, this.#requester));

      const waitMs = Math.max(0, deadline - performance.now());
      if (waitMs <= LONGEST_TIMER_MS) timer = setTimeout(() => over.abort(), waitMs);
      for await (const event of events) {
        wait.see(event);
        if (wait.isOver) return wait.result;
      }
      aborted.throwIfAborted();
      return wait.result;
    } finally {
      clearTimeout(timer);
      over.abort();
    }
  }

  #until(signal: AbortSignal | undefined): AbortSignal {
    return signal ? AbortSignal.any([signal, this.#closing.signal]) : this.#closing.signal;
  }
}
