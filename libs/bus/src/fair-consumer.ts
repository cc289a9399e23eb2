import { PRIORITY, WorkQueue } from '@freshet/queue';
import type { Logger } from '@freshet/runtime';
import type { Bus } from './bus.ts';
import { Consumer, type ConsumerOptions } from './consumer.ts';
import type { Delivery } from './delivery.ts';

/** Only their bytes are kept while they wait, which for the largest requests makes 16 MiB. */
const MAX_WAITING = 1024;
/** Beyond those, so that the consumer goes on reading past a backlog. */
const READ_AHEAD = 2048;
/** About how fast messages can be read and given back. */
const READS_PER_MS = 10;
/** About what one process can handle, so that a large batch from one namespace is not slowed down. */
const OVERFLOW_PER_SECOND = 4000;

export interface FairConsumerOptions extends Pick<ConsumerOptions, 'queue' | 'handle'> {
  workers: number;
  /** The messages that have none count as one tenant. */
  namespaceOf(delivery: Delivery): string | undefined;
}

/** A consumer that shares its workers between namespaces, so that one tenant's backlog delays only that tenant. */
export class FairConsumer {
  readonly #stopping = new AbortController();
  readonly #consumer: Consumer;

  constructor(bus: Bus, log: Logger, options: FairConsumerOptions) {
    const { queue, workers } = options;
    const workQueue = new WorkQueue({
      workers,
      log,
      stopping: this.#stopping.signal,
      maxWaiting: MAX_WAITING,
      overflowPerSecond: OVERFLOW_PER_SECOND,
    });
    this.#consumer = new Consumer(bus, log, {
      queue,
      limit: workers + MAX_WAITING + READ_AHEAD,
      handle(delivery) {
        const namespace = options.namespaceOf(delivery) ?? '';
        // The broker sends what was given back first, which would slow the way to another tenant's unread message.
        const minOverflowDelayMs = delivery.unread / READS_PER_MS;
        const job = {
          id: delivery.id,
          namespace,
          priority: PRIORITY.normal,
          since: delivery.time,
          minOverflowDelayMs,
        };
        return workQueue.run(job, () => options.handle(delivery));
      },
    });
  }

  get attached(): boolean {
    return this.#consumer.attached;
  }

  /** Gives back the messages that wait, and finishes those that are being handled. */
  stop(): Promise<void> {
    const stopped = this.#consumer.stop();
    this.#stopping.abort();
    return stopped;
  }
}
