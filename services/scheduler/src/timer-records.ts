import { type StoredRecord, timeInMessageId, type TimerRecord } from '@freshet/bus';
import type { Logger } from '@freshet/runtime';
import { rankOf } from './timer-state.ts';
import type { TimerStore } from './timer.ts';

/** The records in NATS. `replace` gives nothing if it came second, and throws a StreamFullError if there is no room. */
export interface RecordStream {
  read(key: string): Promise<StoredRecord>;
  replace(key: string, stored: StoredRecord, record: TimerRecord): Promise<StoredRecord | undefined>;
  /** Throws a StreamFullError if only the room for due requests and cancels is left. */
  requireRoomToWait(): Promise<void>;
  /** When the stream was made, by the broker's clock. */
  createdAt(): Promise<number>;
}

/** The records in Redis. `put` keeps whichever has the greater rank, and gives the one that was there before. */
export interface RecordMirror {
  get(key: string): Promise<TimerRecord | undefined>;
  put(key: string, record: TimerRecord): Promise<TimerRecord | undefined>;
}

/**
 * Keeps the record of each named timer in both stores, so that the loss of either brings no old request back. NATS
 * decides between schedulers, since it is there whenever there is a message to apply. Redis follows.
 */
export class TimerRecords {
  constructor(
    private readonly stream: RecordStream,
    private readonly mirror: RecordMirror,
    private readonly timers: TimerStore,
    private readonly log: Logger,
  ) {}

  /** The later record of the two stores, with the place in NATS of the one that `replace` would replace. */
  async read(key: string): Promise<StoredRecord> {
    const stored = await this.stream.read(key);
    const mirrored = await this.#inRedis(() => this.mirror.get(key));
    if (!mirrored || (stored.record && rankOf(stored.record) >= rankOf(mirrored))) return stored;
    // NATS is written first, so another scheduler may have written both between the two reads.
    if ((await this.stream.read(key)).seq !== stored.seq) return this.read(key);
    // A stream that has been there all along has not lost the record. It has let it go, because the timer had ended.
    const hasEnded = !stored.record && (await this.stream.createdAt()) <= (timeInMessageId(mirrored.id) ?? 0);
    return { ...stored, record: hasEnded ? { state: 'ended', id: mirrored.id } : mirrored };
  }

  requireRoomToWait(): Promise<void> {
    return this.stream.requireRoomToWait();
  }

  /** Gives the record that now counts, which is another scheduler's if that came first. */
  async replace(key: string, stored: StoredRecord, record: TimerRecord): Promise<StoredRecord> {
    return (await this.stream.replace(key, stored, record)) ?? this.read(key);
  }

  /** Gives Redis the record, and a job for its time in place of the one before. False if Redis does not take them. */
  async tellRedis(key: string, record: TimerRecord): Promise<boolean> {
    const isTold = await this.#inRedis(async () => {
      const before = await this.mirror.put(key, record);
      if (before && rankOf(before) > rankOf(record)) return true;
      if (record.state === 'waiting')
        await this.timers.add({ kind: 'named', key, id: record.id, at: record.at });
      if (before?.state === 'waiting' && before.id !== record.id) {
        await this.timers.remove({ kind: 'named', key, id: before.id, at: before.at });
      }
      return true;
    });
    return isTold ?? false;
  }

  /** Unlike `read`, this throws if Redis does not answer. */
  async isInRedis(key: string): Promise<boolean> {
    return (await this.mirror.get(key)) !== undefined;
  }

  async #inRedis<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.timers.available) return undefined;
    try {
      return await work();
    } catch (error) {
      this.log.warn({ error }, 'cannot use a named timer in Redis; its record in NATS stands in');
      return undefined;
    }
  }
}
