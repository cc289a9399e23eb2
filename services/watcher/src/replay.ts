import type { FiredRequest } from '@freshet/bus';
import { mapInOrder } from '@freshet/runtime';
import type { Match } from './list-by-selector.ts';
import type { RequestPublisher } from './request-publisher.ts';
import { dueTimeOf } from './request-timing.ts';

const AT_ONCE = 32;

export type Replayer = Pick<RequestPublisher, 'replay' | 'replayLost'>;

/** Gathers what objects are owed from the history. Of the requests that ask an object for the same, the last to be due serves all. */
export class Replay {
  readonly #owed = new Map<string, { object: Match; fired: FiredRequest }>();
  readonly #served = new Set<string>();
  readonly #lost = new Map<string, { object: Match; since: number }>();

  add(object: Match, fired: FiredRequest): void {
    const { id, rotate, version, expectChange } = fired.request;
    const key = JSON.stringify([object.uid, id, rotate, version, expectChange]);
    const other = this.#owed.get(key)?.fired;
    if (!other || dueTimeOf(fired) > dueTimeOf(other)) this.#owed.set(key, { object, fired });
    this.#served.add(object.uid);
  }

  /** The history no longer reaches back to this time. One read too many is better than a request that is lost. */
  addLost(object: Match, since: number): void {
    if (!this.#served.has(object.uid)) this.#lost.set(object.uid, { object, since });
  }

  async publish(to: Replayer): Promise<void> {
    // The newest goes first, since for most objects it serves the older ones too.
    const owed = [...this.#owed.values()].toSorted((a, b) => dueTimeOf(b.fired) - dueTimeOf(a.fired));
    await mapInOrder(AT_ONCE, owed, ({ object, fired }) => to.replay(object, fired));
    await mapInOrder(AT_ONCE, [...this.#lost.values()], ({ object, since }) => to.replayLost(object, since));
  }
}
