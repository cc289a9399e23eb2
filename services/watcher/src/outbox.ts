import { SECOND } from '@freshet/api';
import { type Logger, sleep } from '@freshet/runtime';

const AT_ONCE = 64;
const GATHER_MS = SECOND;

type Send = () => Promise<unknown>;

/**
 * Sends messages without making the watch wait, and sends again what fails. For one key only the newest
 * message is sent, and never two at once, so the newest is the last to arrive.
 */
export class Outbox {
  readonly #waiting = new Map<string, Send>();
  readonly #gathering = new Map<string, Send>();
  readonly #sending = new Set<string>();

  constructor(
    private readonly log: Logger,
    /** What is unsent when this aborts is dropped: the next leader derives it again. */
    private readonly signal: AbortSignal,
  ) {}

  put(key: string, send: Send): void {
    this.#gathering.delete(key);
    this.#waiting.set(key, send);
    this.#pump();
  }

  /** This is for what is not urgent. Messages that are sent as a batch cost less processor time. */
  putWithOthers(key: string, send: Send): void {
    if (this.#gathering.size === 0) setTimeout(() => this.#sendGathered(), GATHER_MS);
    this.#gathering.set(key, send);
  }

  #sendGathered(): void {
    for (const [key, send] of this.#gathering) this.#waiting.set(key, send);
    this.#gathering.clear();
    this.#pump();
  }

  #pump(): void {
    for (const [key, send] of this.#waiting) {
      if (this.#sending.size >= AT_ONCE || this.signal.aborted) return;
      if (this.#sending.has(key)) continue;
      this.#waiting.delete(key);
      this.#sending.add(key);
      void this.#deliver(key, send);
    }
  }

  async #deliver(key: string, send: Send): Promise<void> {
    try {
      await send();
    } catch (error) {
      this.log.warn({ error, key }, 'cannot publish; trying again');
      if (!this.#waiting.has(key)) this.#waiting.set(key, send);
      await sleep(SECOND, this.signal);
    }
    this.#sending.delete(key);
    this.#pump();
  }
}
