import { seqInMessageId, type StoredDelivery } from '@freshet/bus';
import { parseDelivery, type TimerMessage, timerMessageOf } from './timer-message.ts';

/** What QueuedMessages needs of the stream behind freshet.requeue. */
export interface RequeueStream {
  extent(): Promise<{ created: string; firstSeq: number; lastSeq: number; lastTime: number }>;
  read(firstSeq: number, lastSeq: number): AsyncIterable<StoredDelivery>;
}

/**
 * Finds the messages for a named timer that are still on freshet.requeue. The broker gives them to any scheduler, in
 * any order, and cannot look them up by timer. So this reads each message of the stream once, and notes where they are.
 * It reads nothing until it is asked.
 */
export class QueuedMessages {
  /** Both are in the order of the stream. */
  readonly #keyOfSeq = new Map<number, string>();
  readonly #seqsOfKey = new Map<string, Set<number>>();
  readonly #applied = new Set<number>();
  #indexed = { created: '', lastSeq: 0, lastTime: 0 };
  #scan: Promise<void> = Promise.resolve();
  #nextScan: Promise<void> | undefined;

  constructor(private readonly stream: RequeueStream) {}

  /**
   * Those that were stored by this time and may not be applied yet, in order. With `beforeId`, only those that came
   * before that message.
   */
  async *of(key: string, time: number, beforeId?: string): AsyncGenerator<TimerMessage> {
    if (time >= this.#indexed.lastTime) await this.#scanAnew();
    for (const seq of this.#seqsOfKey.get(key) ?? []) {
      if (seq >= (seqInMessageId(beforeId) ?? Infinity)) return;
      if (this.#applied.has(seq)) continue;
      const message = await this.#read(seq);
      if (message?.key !== key) this.#forget(seq);
      else if (message.time <= time) yield message;
      else return;
    }
  }

  /** Spares `of` the reading of a message that is applied, and has yet to be acknowledged. */
  markApplied({ key, id }: TimerMessage): void {
    const seq = seqInMessageId(id) ?? 0;
    if (this.#keyOfSeq.get(seq) === key) this.#applied.add(seq);
  }

  /** Whether one that was stored by this time is still there, applied or not. */
  async has(key: string, time: number): Promise<boolean> {
    for (const seq of this.#seqsOfKey.get(key) ?? []) this.#applied.delete(seq);
    return !(await this.of(key, time).next()).done;
  }

  #forget(seq: number): void {
    const key = this.#keyOfSeq.get(seq) ?? '';
    const seqs = this.#seqsOfKey.get(key);
    this.#keyOfSeq.delete(seq);
    this.#applied.delete(seq);
    if (seqs?.delete(seq) && seqs.size === 0) this.#seqsOfKey.delete(key);
  }

  async #read(seq: number): Promise<TimerMessage | undefined> {
    for await (const stored of this.stream.read(seq, seq)) return timerMessageIn(stored);
    return undefined;
  }

  /** A scan that is under way may have missed a message. All who ask meanwhile share the next one. */
  #scanAnew(): Promise<void> {
    const begin = (): Promise<void> => {
      this.#nextScan = undefined;
      return (this.#scan = this.#indexNewMessages());
    };
    return (this.#nextScan ??= this.#scan.then(begin, begin));
  }

  async #indexNewMessages(): Promise<void> {
    const extent = await this.stream.extent();
    const isSameStream = extent.created === this.#indexed.created && extent.lastSeq >= this.#indexed.lastSeq;
    for (const seq of this.#keyOfSeq.keys()) {
      if (isSameStream && seq >= extent.firstSeq) break;
      this.#forget(seq);
    }
    if (!isSameStream) this.#indexed = { created: extent.created, lastSeq: 0, lastTime: 0 };
    const firstSeq = Math.max(extent.firstSeq, this.#indexed.lastSeq + 1);
    for await (const stored of this.stream.read(firstSeq, extent.lastSeq)) {
      const { seq, time } = stored;
      const key = timerMessageIn(stored)?.key;
      if (key) {
        this.#keyOfSeq.set(seq, key);
        this.#seqsOfKey.set(key, (this.#seqsOfKey.get(key) ?? new Set<number>()).add(seq));
      }
      // A long scan that fails on its way then goes on from there.
      this.#indexed = { created: extent.created, lastSeq: seq, lastTime: time };
    }
    this.#indexed = extent;
  }
}

function timerMessageIn(stored: StoredDelivery): TimerMessage | undefined {
  const parsed = parseDelivery(stored);
  return parsed.ok ? timerMessageOf(stored, parsed.value) : undefined;
}
