import type { ObjectRef } from '@freshet/api';
import { endOfTurn, Recent } from '@freshet/runtime';
import { headers, type JetStreamManagerOptions, type KV } from 'nats';
import type { Bus } from './bus.ts';
import { HOLD_MS, isWrongSequence, LOCK_BUCKET, RENEW_EVERY_MS } from './topology.ts';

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
  /** A lock runs out while NATS is away. This process at least knows that its own sync is still under way. */
  readonly #ownKeys = new Set<string>();
  /** A released lock leaves a marker for a while. These are the revisions of those that this process has left. */
  readonly #markers = new Recent<number>(HOLD_MS / 2);

  private constructor(
    private readonly bucket: KV,
    private readonly bus: Bus,
  ) {}

  /** Asks the broker nothing, so a service can start while that hangs. */
  static async open(bus: Bus): Promise<Locks> {
    const unchecked: JetStreamManagerOptions = { checkAPI: false };
    const bucket = await bus.connection.jetstream(unchecked).views.kv(LOCK_BUCKET, { bindOnly: true });
    return new Locks(bucket, bus);
  }

  /** Undefined if someone else holds it. */
  async tryAcquire({ namespace, name }: ObjectRef): Promise<Lock | undefined> {
    const key = `${namespace}.${name}`;
    await endOfTurn();
    if (this.#ownKeys.has(key)) return undefined;
    const asked = performance.now();
    try {
      const revision = await (this.bus.connection.info?.cluster
        ? this.#createInCluster(key)
        : this.#create(key));
      this.#ownKeys.add(key);
      return new HeldLock(this.bucket, key, revision, asked, (last) => this.#release(key, last));
    } catch (error) {
      if (isWrongSequence(error)) return undefined;
      throw error;
    }
  }

  // `create` needs two more round trips to find a marker's revision.
  async #create(key: string): Promise<number> {
    const marker = this.#markers.get(key);
    if (!marker) return this.bucket.create(key, '');
    this.#markers.delete(key);
    return this.bucket.update(key, '', marker).catch((error: unknown) => {
      if (!isWrongSequence(error)) throw error;
      return this.bucket.create(key, '');
    });
  }

  // This is the bucket's `delete`, which does not tell the marker's revision.
  async #release(key: string, revision: number): Promise<void> {
    this.#ownKeys.delete(key);
    const options = { headers: headers(), expect: { lastSubjectSequence: revision } };
    options.headers.set('KV-Operation', 'DEL');
    const { seq } = await this.bus.jetstream.publish(`$KV.${LOCK_BUCKET}.${key}`, '', options);
    this.#markers.set(key, seq);
  }

  // `create` writes over a marker on condition of its revision. A NATS 2.9 cluster grants that to all who ask at the
  // same moment. Only "if there is none" holds there, so the right to write over a marker is won with a key of its
  // own, which expires like any other.
  async #createInCluster(key: string): Promise<number> {
    try {
      return await this.bucket.put(key, '', { previousSeq: 0 });
    } catch (error) {
      const last = isWrongSequence(error) && (await this.bucket.get(key));
      if (!last || last.operation === 'PUT') throw error;
      await this.bucket.put(`${key}=${last.revision}`, '', { previousSeq: 0 });
      return this.bucket.update(key, '', last.revision);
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
    private readonly onRelease: (revision: number) => Promise<void>,
  ) {}

  get held(): boolean {
    return performance.now() - this.renewedAt < HOLD_MS;
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await (this.#renewal ?? endOfTurn());
    // A lock that cannot be released runs out by itself.
    await this.onRelease(this.revision).catch(() => {});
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
