import { SECOND } from '@freshet/api';
import { backoff, endOfTurn, Notifier, type Logger, sleep } from '@freshet/runtime';
import { type Msg, nanos, type Subscription } from 'nats';
import type { Bus } from './bus.ts';
import { type Delivery, deliveryOf, type Disposition, keepHolding, settle } from './delivery.ts';
import { ensureConsumer, type Queue, RENEW_EVERY_MS } from './topology.ts';

const PULL_EXPIRY_MS = 5 * SECOND;
const PULL_EXPIRED = 408;

export interface ConsumerOptions {
  queue: Queue;
  /** How many messages to hold at once. */
  limit: number;
  /** While this is false, messages stay with the broker. */
  able?: () => boolean;
  /** If it throws, the message comes again after a pause. */
  handle(delivery: Delivery): Promise<Disposition>;
}

/**
 * Works through a durable consumer. It asks only for as many messages as it has room for, since what a
 * killed process had prefetched is lost to the others until the acknowledgement wait runs out. For the same
 * reason it pulls by itself: the client's iterators cannot hand back what is in flight when they stop.
 */
export class Consumer {
  readonly #held = new Map<Msg, Promise<void>>();
  readonly #capacityFreed = new Notifier();
  readonly #stopping = new AbortController();
  readonly #finished: Promise<void>;
  #pull: Subscription | undefined;
  #attached = false;
  #reconnects = 0;

  constructor(
    private readonly bus: Bus,
    private readonly log: Logger,
    private readonly options: ConsumerOptions,
  ) {
    this.#finished = this.#run();
  }

  /** Whether the broker is known to have the consumer and to answer for it. */
  get attached(): boolean {
    return this.#attached;
  }

  /** Takes no more messages, and waits for those in hand. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#capacityFreed.notify();
    if (this.bus.connected) this.#pull?.drain().catch(() => {});
    else this.#pull?.unsubscribe();
    await this.#finished;
  }

  async #run(): Promise<void> {
    const { queue, limit, able = (): boolean => true } = this.options;
    const { signal } = this.#stopping;
    const heartbeat = setInterval(() => [...this.#held.keys()].forEach(keepHolding), RENEW_EVERY_MS);
    const stopListening = this.bus.onReconnect(() => {
      this.#reconnects++;
      // A broker that restarted has forgotten the open pull.
      this.#pull?.unsubscribe();
    });

    for (let failures = 0; !signal.aborted;) {
      try {
        if (!this.bus.connected) await this.#capacityFreed.wait(100);
        else if (!this.#attached) await this.#attach();
        else if (this.#held.size >= limit || !able()) await this.#capacityFreed.wait(100);
        else this.#attached = await this.#pullUpTo(limit - this.#held.size);
        failures = 0;
      } catch (error) {
        this.#attached = false;
        this.log.warn({ error, ...queue }, 'cannot consume; trying again');
        await sleep(backoff(++failures, 200, 2 * SECOND), signal);
      }
    }

    await Promise.all(this.#held.values());
    stopListening();
    clearInterval(heartbeat);
  }

  async #attach(): Promise<void> {
    await this.bus.ensureStreams();
    await ensureConsumer(this.bus.manager, this.options.queue);
    this.#attached = true;
  }

  /** False if the pull ended neither full nor expired, in which case the consumer may be gone. */
  async #pullUpTo(batch: number): Promise<boolean> {
    const { connection } = this.bus;
    const { stream, consumer } = this.options.queue;
    const inbox = this.bus.inbox();
    const pull = (this.#pull = connection.subscribe(inbox, { max: batch }));
    const request = JSON.stringify({ batch, expires: nanos(PULL_EXPIRY_MS) });
    connection.publish(`$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`, request, { reply: inbox });

    const unanswered = setTimeout(() => pull.unsubscribe(), PULL_EXPIRY_MS + 2 * SECOND);
    try {
      let received = 0;
      for await (const message of pull) {
        if (message.subject === inbox) {
          if (message.headers?.code === PULL_EXPIRED) return true;
          throw new Error(`the broker ended a pull: ${message.headers?.status}`);
        }
        received++;
        if (this.#stopping.signal.aborted) settle(message, { againInMs: 0 });
        else this.#held.set(message, this.#work(message));
      }
      return received === batch;
    } finally {
      clearTimeout(unanswered);
      pull.unsubscribe();
    }
  }

  async #work(message: Msg): Promise<void> {
    const delivery = deliveryOf(message);
    const reconnects = this.#reconnects;
    const disposition = await this.options.handle(delivery).catch((error: unknown): Disposition => {
      this.log.error({ error, subject: delivery.subject }, 'could not handle a message; it will come again');
      return { againInMs: backoff(delivery.count, 500, 15 * SECOND) };
    });
    await endOfTurn();
    // An answer names a message only by its sequence, which a broker that came back empty has given to another.
    // If it is the same one after all, its second delivery finds the work done.
    settle(message, reconnects === this.#reconnects ? disposition : { againInMs: 0 });
    this.#held.delete(message);
    this.#capacityFreed.notify();
  }
}
