import { SECOND } from '@freshet/api';
import { isFull } from '@freshet/client/access';
import type { Bus, PublishOptions } from './bus.ts';
import { fits, OVERHEAD_BYTES, type Capacity, freeCapacity } from './capacity.ts';
import { API_ERRORS, isApiError, isWrongSequence } from './topology.ts';

/** More than all other schedulers can store while one estimate lasts. */
const AMPLE: Capacity = { bytes: 32 * 1024 * 1024, messages: 20_000 };
const ESTIMATE_LASTS_MS = SECOND / 2;

export interface BoundedStreamOptions {
  /** In a stream that keeps what was handled: the consumer that must see every message. */
  reader?: string;
  /** Room to leave for writes that do not come through here. */
  reservedBytes?: number;
}

export class StreamFullError extends Error {
  override readonly name = 'StreamFullError';
}

/** The sequence up to which a consumer has acknowledged every message. */
export async function handledUpTo(bus: Bus, stream: string, consumer: string): Promise<number> {
  try {
    return (await bus.manager.consumers.info(stream, consumer)).ack_floor.stream_seq;
  } catch (error) {
    if (isApiError(error, API_ERRORS.consumerNotFound)) return 0;
    throw error;
  }
}

/**
 * Publishes to a stream only what pushes out no message that is still needed. The broker cannot be left to
 * decide: it does not know which consumer of freshet.due counts, and older servers that are told to refuse at
 * a byte limit drop their oldest message when the new one nearly fits.
 *
 * With ample room it publishes at once. Near a limit it measures before each message, and publishes on the
 * condition that nobody else has since.
 */
export class BoundedStream {
  #estimate: { free: Capacity; at: number } | undefined;
  /** What the last message needed, if it was refused. */
  #lacking: Capacity | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly bus: Bus,
    readonly name: string,
    private readonly options: BoundedStreamOptions = {},
  ) {}

  /** From a refusal until there is room for that message. */
  get isFull(): boolean {
    return this.#lacking !== undefined;
  }

  /** Gives the message's sequence, or throws a StreamFullError if there is no room. */
  async publish(
    subject: string,
    body: object,
    options: Pick<PublishOptions, 'id' | 'replaces'>,
  ): Promise<number> {
    const needed = { bytes: Buffer.byteLength(JSON.stringify(body)) + OVERHEAD_BYTES, messages: 1 };
    const send = (after?: number): Promise<number> => this.bus.publish(subject, body, { ...options, after });
    try {
      // The broker does not say which of two conditions failed, so a caller with one of its own has to try again.
      const sendIfTight = (): Promise<number | undefined> =>
        this.#sendIfTight(needed, send, options.replaces === undefined);
      const seq = (this.#takeAmple(needed) ? undefined : await this.#serially(sendIfTight)) ?? (await send());
      return seq;
    } catch (error) {
      if (!(error instanceof StreamFullError) && !isFull(error)) throw error;
      this.#lacking = needed;
      throw new StreamFullError(`${this.name} is full`, { cause: error });
    }
  }

  /** Throws a StreamFullError unless this much is free. */
  async requireRoom(needed: Capacity): Promise<void> {
    if (fits(this.#free ?? (await this.#measure()).free, needed)) return;
    this.#lacking = needed;
    throw new StreamFullError(`${this.name} is nearly full`);
  }

  /** Notices room that has come free. */
  async recheck(): Promise<void> {
    const lacking = this.#lacking;
    if (lacking && fits((await this.#measure()).free, lacking)) this.#lacking = undefined;
  }

  /** Gives nothing if the room is ample after all, in which case the caller sends without holding up the others. */
  async #sendIfTight(
    needed: Capacity,
    send: (after: number) => Promise<number>,
    mayRepeat: boolean,
  ): Promise<number | undefined> {
    if (this.#takeAmple(needed)) return undefined;
    if (this.#free && !fits(this.#free, needed)) throw new StreamFullError();
    for (;;) {
      const { free, lastSeq } = await this.#measure();
      if (this.#takeAmple(needed)) return undefined;
      if (!fits(free, needed)) throw new StreamFullError();
      try {
        return await send(lastSeq);
      } catch (error) {
        if (!mayRepeat || !isWrongSequence(error)) throw error;
      }
    }
  }

  get #free(): Capacity | undefined {
    const estimate = this.#estimate;
    return estimate && performance.now() - estimate.at < ESTIMATE_LASTS_MS ? estimate.free : undefined;
  }

  #takeAmple(needed: Capacity): boolean {
    const free = this.#free;
    if (!free || !fits(free, AMPLE)) return false;
    free.bytes -= needed.bytes;
    free.messages -= needed.messages;
    return true;
  }

  async #measure(): Promise<{ free: Capacity; lastSeq: number }> {
    const { bus, name } = this;
    const { reader, reservedBytes = 0 } = this.options;
    const info = await bus.manager.streams.info(name).catch(async (error: unknown) => {
      if (!isApiError(error, API_ERRORS.streamNotFound)) throw error;
      await bus.ensureStreams();
      return bus.manager.streams.info(name);
    });
    const matters = reader !== undefined && !fits(freeCapacity(info), AMPLE);
    const free = freeCapacity(info, matters ? await handledUpTo(bus, name, reader) : 0);
    free.bytes -= reservedBytes;
    this.#estimate = { free, at: performance.now() };
    return { free, lastSeq: info.state.last_seq };
  }

  /** One at a time. Those that wait fail with the one before them, or each would sit out a timeout of its own. */
  #serially<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    const last = (this.#last = result.catch((error: unknown) => {
      if (!(error instanceof StreamFullError) && !isWrongSequence(error)) throw error;
    }));
    last.catch(() => {
      if (this.#last === last) this.#last = Promise.resolve();
    });
    return result;
  }
}
