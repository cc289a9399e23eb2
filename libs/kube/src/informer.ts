import { compareVersions, keyOf, type KubeObject, SECOND } from '@freshet/api';
import { backoff, type Logger, sleep, TransportError } from '@freshet/runtime';
import type { KubeClient } from './client.ts';
import { hasCode, KubeError, remedyFor } from './errors.ts';
import { type Collection, list, watch, watchDeadlineMs, type WatchEvent } from './watch.ts';

/** A shorter watch is found dead sooner, and costs more requests while nothing happens. */
const WATCH_SECONDS = 18;
const MAX_PAUSE_MS = 5 * SECOND;
const MAX_RETRY_AFTER_MS = 20 * SECOND;
const WHILE_UNAVAILABLE_MS = 30 * SECOND;

export interface InformerOptions<T extends KubeObject, Kept> extends Collection<T> {
  /** The part of an object to keep in memory. */
  keep(object: T): Kept;
  /** Called after the cache has changed. `now` is undefined for a deletion. */
  onChange(key: string, now: Kept | undefined, before: Kept | undefined): void;
  onList?(): void;
  onWatching?(): void;
  onFailure?(error: unknown): void;
  watchSeconds?: number;
  /** Its CRD or the right to list it may be missing for good. That is logged once, and tried again less often. */
  isOptional?: boolean;
}

/** A cache of one kind of object, kept current by listing and then watching. */
export class Informer<T extends KubeObject, Kept> {
  readonly #cache = new Map<string, { version: string; kept: Kept }>();
  #resourceVersion: string | undefined;
  #listed = false;
  #watching = false;
  #unavailable = false;
  /** When the API server last showed that the cache had everything, by ending a list or a watch. */
  #confirmedAt = -Infinity;

  constructor(
    private readonly kube: KubeClient,
    private readonly log: Logger,
    private readonly options: InformerOptions<T, Kept>,
  ) {}

  /** Whether the cache has been filled. */
  get listed(): boolean {
    return this.#listed;
  }

  /** Whether it is being kept current. */
  get watching(): boolean {
    return this.#watching;
  }

  /** Whether an optional kind is missing or refused. */
  get unavailable(): boolean {
    return this.#unavailable;
  }

  /** Whether the cache has every change up to this version, and lacks none that is older than one watch. */
  hasReached(version: string): boolean {
    const isAlive = performance.now() - this.#confirmedAt < watchDeadlineMs(this.#watchSeconds);
    return this.#watching && isAlive && compareVersions(this.#resourceVersion ?? '0', version) >= 0;
  }

  get #watchSeconds(): number {
    return this.options.watchSeconds ?? WATCH_SECONDS;
  }

  get(key: string): Kept | undefined {
    return this.#cache.get(key)?.kept;
  }

  versionOf(key: string): string | undefined {
    return this.#cache.get(key)?.version;
  }

  *values(): Generator<Kept> {
    for (const { kept } of this.#cache.values()) yield kept;
  }

  async run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      const began = performance.now();
      let pause: number;
      try {
        await this.#watch(this.#resourceVersion ?? (await this.#relist(signal)), signal);
        failures = 0;
        // A server that ends every watch at once must not cause a hot loop.
        pause = began + SECOND / 2 - performance.now();
      } catch (error) {
        if (signal.aborted) return;
        if (performance.now() - began > MAX_PAUSE_MS) failures = 0;
        pause = Math.max(this.#recoverFrom(error), backoff(++failures, 200, MAX_PAUSE_MS));
      }
      await sleep(pause, signal);
    }
  }

  /** Returns the pause that the server asked for. */
  #recoverFrom(error: unknown): number {
    const { plural } = this.options.resource;
    this.#watching = false;
    if (this.options.isOptional && hasCode(error, 403, 404)) {
      if (!this.#unavailable)
        this.log.warn({ error, resource: plural, remedy: remedyFor(error) }, 'going on without this kind');
      this.#unavailable = true;
      this.#resourceVersion = undefined;
      return WHILE_UNAVAILABLE_MS;
    }
    this.options.onFailure?.(error);
    const remedy = remedyFor(error);
    this.log[hasCode(error, 410) ? 'info' : 'warn']({ error, resource: plural, remedy }, 'replacing a watch');

    // After anything but overload or a lost connection, the version may be one that the server will never serve.
    if (!(error instanceof TransportError) && !hasCode(error, 429)) this.#resourceVersion = undefined;
    return Math.min((error instanceof KubeError && error.retryAfterMs) || 0, MAX_RETRY_AFTER_MS);
  }

  async #relist(signal: AbortSignal): Promise<string> {
    const gone = new Set(this.#cache.keys());
    const store = (object: T): void => {
      gone.delete(keyOf(object.metadata));
      this.#store(object);
    };
    this.#resourceVersion = await list(this.kube, this.options, store, signal);
    for (const key of gone) this.#remove(key);
    this.#listed = true;
    this.#confirmedAt = performance.now();
    this.options.onList?.();
    return this.#resourceVersion;
  }

  async #watch(resourceVersion: string, signal: AbortSignal): Promise<void> {
    const onOpen = (): void => {
      this.#watching = true;
      this.#unavailable = false;
      this.options.onWatching?.();
    };
    const onEvent = ({ type, object }: WatchEvent<T>): void => {
      if (type === 'DELETED') this.#remove(keyOf(object.metadata));
      else if (type !== 'BOOKMARK') this.#store(object);
      this.#resourceVersion = object.metadata.resourceVersion;
    };
    const seconds = this.#watchSeconds;
    await watch(this.kube, this.options, { resourceVersion, seconds, signal, onOpen, onEvent });
    this.#confirmedAt = performance.now();
  }

  #store(object: T): void {
    const key = keyOf(object.metadata);
    const before = this.#cache.get(key);
    const version = object.metadata.resourceVersion;
    if (before?.version === version) return;
    const kept = this.options.keep(object);
    this.#cache.set(key, { version, kept });
    guarded(() => this.options.onChange(key, kept, before?.kept));
  }

  #remove(key: string): void {
    const before = this.#cache.get(key);
    if (this.#cache.delete(key)) guarded(() => this.options.onChange(key, undefined, before?.kept));
  }
}

// A listener's exception is a bug. Caught by the watch loop, it would pass for a fault of the connection.
function guarded(listener: () => void): void {
  try {
    listener();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
