import type { ObjectRef } from '@freshet/api';
import type { KV } from 'nats';
import type { Bus } from './bus.ts';
import { API_ERRORS, HOLD_MS, isApiError, LOCK_BUCKET, RENEW_EVERY_MS } from './topology.ts';

export interface Lock {
  /** False once another holder may have taken over, as after a long pause of this process. */
  readonly held: boolean;
  release(): Promise<void>;
}

/**
 * One holder for each object across all syncers. The lock only saves work: when it fails, the conditions on
 * the writes still keep the result right.
 */
export class Locks {
  private constructor(private readonly bucket: KV) {}

  static async open(bus: Bus): Promise<Locks> {
    return new Locks(await bus.jetstream.views.kv(LOCK_BUCKET, { bindOnly: true }));
  }

  /** Undefined if someone else holds it. */
  async tryAcquire({ namespace, name }: ObjectRef): Promise<Lock | undefined> {
    const key = `${namespace}.${name}`;
    const asked = performance.now();
    try {
      return new HeldLock(this.bucket, key, await this.bucket.create(key, ''), asked);
    } catch (error) {
      if (isApiError(error, API_ERRORS.wrongLastSequence)) return undefined;
      throw error;
    }
  }
}

class HeldLock implements Lock {
  readonly #timer = setInterval(() => {
    this.#renewal ??= this.#renew();
  }, RENEW_EVERY_MS);
  #renewal: Promise<void> | undefined;

  constructor(
    private readonly bucket: KV,
    private readonly key: string,
    private revision: number,
    private renewedAt: number,
  ) {}

  get held(): boolean {
    return performance.now() - this.renewedAt < HOLD_MS;
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewal;
    // A lock that cannot be released runs out by itself.
    await this.bucket.delete(this.key, { previousSeq: this.revision }).catch(() => {});
  }

  async #renew(): Promise<void> {
    const asked = performance.now();
    try {
      this.revision = await this.bucket.update(this.key, '', this.revision);
      this.renewedAt = asked;
    } catch {
      // `held` turns false unless a later renewal gets through in time.
    }
    this.#renewal = undefined;
  }
}
