import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { compareVersions, SECOND } from '@freshet/api';
import { type Clock, type Logger, systemClock } from '@freshet/runtime';
import { hasCode } from './errors.ts';
import type { LeaseLock } from './lease-lock.ts';
import type { Lease } from './resources.ts';

// These are client-go's margins: its leader waits 2 s and then tries for 10 s, which leaves 3 s of a 15 s Lease.
const LEASE_SECONDS = 15;
const STEP_DOWN_AFTER_MS = 12 * SECOND;
const RETRY_MS = 2 * SECOND;
/** Renewals are much of what an idle install asks of the API server, so they are rarer than client-go's. */
const RENEW_EVERY_MS = 5 * SECOND;
const ELIGIBILITY_POLL_MS = 50;

interface LeaderWork {
  end(): Promise<void>;
}

export interface ElectionOptions<Work extends LeaderWork> {
  lock: LeaseLock;
  /** While this is false, the process does not take the Lease, and releases it if it has it. */
  eligible(): boolean;
  /** Starts leading. */
  lead(): Work;
  clock?: Clock;
}

/**
 * Leader election by Lease. Expiry is judged by how long this process has seen no renewal, and not by comparing
 * clocks. The leader renews without reading, and a standby follows the Lease by a watch.
 */
export class Election<Work extends LeaderWork = LeaderWork> {
  readonly #identity = `${hostname()}_${randomUUID().slice(0, 8)}`;
  readonly #clock: Clock;
  /** The Lease as this process wrote it last, until it sees another holder. */
  #held: Lease | undefined;
  /** The last version that was seen, and when the Lease is free if no newer one comes. */
  #observed: { version?: string; freeAt: number } = { freeAt: 0 };
  #watch: AbortController | undefined;
  #work: Work | undefined;
  #workEnded = Promise.resolve();
  #cancelStepDown: (() => void) | undefined;
  #interruptPause: (() => void) | undefined;
  #nextAttemptAt = 0;
  #healthy = false;

  constructor(
    private readonly log: Logger,
    private readonly options: ElectionOptions<Work>,
  ) {
    this.#clock = options.clock ?? systemClock;
  }

  get leading(): boolean {
    return this.#work !== undefined;
  }

  /** What `lead` returned, while this process leads. */
  get work(): Work | undefined {
    return this.#work;
  }

  /** Whether the last attempt could read, and if need be write, the Lease. */
  get healthy(): boolean {
    return this.#healthy;
  }

  /** Resolves after the signal has aborted and the Lease is released. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#interruptPause?.());
    while (!signal.aborted) {
      // A standby that has failed tries again although the Lease is taken, to learn when it is healthy again.
      const dueAt = Math.max(this.#nextAttemptAt, this.#healthy ? this.#observed.freeAt : 0);
      const waitMs = dueAt - this.#clock.monotonic();
      if (this.options.eligible())
        await (waitMs > 0 ? this.#pause(Math.min(waitMs, RETRY_MS)) : this.#attempt());
      else await (this.#held ? this.#release() : this.#pause(ELIGIBILITY_POLL_MS));
    }
    this.#watch?.abort();
    await this.#release();
  }

  async #attempt(): Promise<void> {
    this.#nextAttemptAt = this.#clock.monotonic() + RETRY_MS;
    try {
      if (!(await this.#renew())) await this.#acquire();
      this.#healthy = true;
    } catch (error) {
      // A conflict only means that another candidate was quicker.
      this.#healthy = hasCode(error, 409);
      if (!this.#healthy) this.log.warn({ error }, 'cannot take or renew the Lease');
    }
  }

  /** False if this process has not written the Lease last. */
  async #renew(): Promise<boolean> {
    if (!this.#held) return false;
    try {
      await this.#claim(this.#held);
      return true;
    } catch (error) {
      if (hasCode(error, 404, 409)) return false;
      throw error;
    }
  }

  async #acquire(): Promise<void> {
    const current = await this.options.lock.read();
    this.#observe(current);
    if (this.#clock.monotonic() >= this.#observed.freeAt) return this.#claim(current);
    this.#held = undefined;
    this.#nextAttemptAt = 0;
    this.#stepDown();
    this.#startWatching();
  }

  async #claim(current: Lease | undefined): Promise<void> {
    // A Lease's times have microseconds.
    const now = new Date(this.#clock.now()).toISOString().replace('Z', '000Z');
    const before = current?.spec;
    const isRenewal = before?.holderIdentity === this.#identity;
    // The others may see the write at any time after it is sent, so the margins count from here.
    const sentAt = this.#clock.monotonic();
    this.#held = await this.options.lock.write(current, {
      holderIdentity: this.#identity,
      leaseDurationSeconds: LEASE_SECONDS,
      acquireTime: isRenewal ? before.acquireTime : now,
      renewTime: now,
      leaseTransitions: (before?.leaseTransitions ?? -1) + (isRenewal ? 0 : 1),
    });
    this.#watch?.abort();
    this.#observe(this.#held);
    this.#nextAttemptAt = sentAt + RENEW_EVERY_MS;
    await this.#leadUntil(sentAt + STEP_DOWN_AFTER_MS);
  }

  async #leadUntil(deadline: number): Promise<void> {
    await this.#workEnded;
    const remainingMs = deadline - this.#clock.monotonic();
    if (remainingMs <= 0) return;
    this.#cancelStepDown?.();
    this.#cancelStepDown = this.#clock.after(remainingMs, () => this.#stepDown());
    if (this.#work) return;
    this.log.info({ identity: this.#identity }, 'leading');
    this.#work = this.options.lead();
  }

  #stepDown(): void {
    const work = this.#work;
    if (!work) return;
    this.#work = undefined;
    this.#cancelStepDown?.();
    this.log.info('standing by');
    this.#workEnded = work.end();
  }

  async #release(): Promise<void> {
    const held = this.#held;
    this.#held = undefined;
    this.#nextAttemptAt = 0;
    this.#stepDown();
    await this.#workEnded;
    if (!held) return;
    await this.options.lock
      .write(held, { ...held.spec, holderIdentity: undefined })
      .catch((error: unknown) => this.log.warn({ error }, 'cannot release the Lease; it will run out'));
  }

  #startWatching(): void {
    if (this.#watch?.signal.aborted === false) return;
    this.#watch = new AbortController();
    this.options.lock.watch((lease) => {
      // A watch that was replaced repeats versions that a read has shown already, and those are no renewals.
      if (lease && compareVersions(lease.metadata.resourceVersion, this.#observed.version ?? '0') <= 0)
        return;
      this.#observe(lease);
      this.#interruptPause?.();
    }, this.#watch.signal);
  }

  #observe(lease: Lease | undefined): void {
    const version = lease?.metadata.resourceVersion;
    if (version === this.#observed.version) return;
    const { holderIdentity, leaseDurationSeconds = LEASE_SECONDS } = lease?.spec ?? {};
    const isTaken = Boolean(holderIdentity) && holderIdentity !== this.#identity;
    this.#observed = {
      version,
      freeAt: isTaken ? this.#clock.monotonic() + leaseDurationSeconds * SECOND : 0,
    };
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.#clock.after(ms, resolve);
      this.#interruptPause = (): void => {
        cancel();
        resolve();
      };
    });
  }
}
