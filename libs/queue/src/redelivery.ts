import { backoff, type Clock, Recent } from '@freshet/runtime';
import type { Disposition, Job, Result } from './job.ts';

const REMEMBER_MS = 5 * 60_000;

const MIN_OVERFLOW_DELAY_MS = 1000;
/** The broker looks through all delayed messages whenever one is due, so they come back in groups. */
const OVERFLOW_STEP_MS = 100;

/** Says when the broker is to deliver a message again. */
export class Redelivery {
  readonly #attempts = new Recent<number>(REMEMBER_MS);
  readonly #lastOverflowAt = new Recent<number>(REMEMBER_MS);

  constructor(
    private readonly clock: Clock,
    private readonly overflowPerSecond: number,
  ) {}

  /** A job that keeps failing, or keeps finding its object locked, backs off. */
  after({ id, maxBackoffMs = 15_000 }: Job, result: Result): Disposition {
    if (result !== 'retry' && result !== 'locked') {
      for (const cause of ['retry', 'locked']) this.#attempts.delete(`${cause} ${id}`);
      return result;
    }
    const key = `${result} ${id}`;
    const attempts = this.#attempts.set(key, (this.#attempts.get(key) ?? 0) + 1);
    return {
      againInMs: result === 'locked' ? backoff(attempts, 20, 500) : backoff(attempts, 250, maxBackoffMs),
    };
  }

  /** The jobs for which a flow has no room come back at a steady rate, however many there are. */
  afterOverflow(flow: string, minDelayMs = 0): Disposition {
    const now = this.clock.monotonic();
    const spaced = (this.#lastOverflowAt.get(flow) ?? 0) + 1000 / this.overflowPerSecond;
    const time = this.#lastOverflowAt.set(
      flow,
      Math.max(now + Math.max(MIN_OVERFLOW_DELAY_MS, minDelayMs), spaced),
    );
    return { againInMs: Math.ceil(time / OVERFLOW_STEP_MS) * OVERFLOW_STEP_MS - now };
  }
}
