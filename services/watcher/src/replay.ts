import type { FiredRequest } from '@freshet/bus';
import { mapInOrder } from '@freshet/runtime';
import type { Match } from './list-by-selector.ts';
import type { RequestPublisher } from './request-publisher.ts';
import { dueTimeOf } from './request-timing.ts';

const AT_ONCE = 32;

export type Replayer = Pick<RequestPublisher, 'replay' | 'replayLost'>;

/** Gathers what objects are owed from the history. Of an object's requests, the last to be due serves them all. */
export class Replay {
  readonly #owed = new Map<string, { object: Match; fired: FiredRequest }>();
  readonly #lost = new Map<string, { object: Match; since: number }>();

  add(object: Match, fired: FiredRequest): void {
    const other = this.#owed.get(object.uid)?.fired;
    if (!other || dueTimeOf(fired) > dueTimeOf(other)) this.#owed.set(object.uid, { object, fired });
  }

  /** The history no longer reaches back to this time. One read too many is better than a request that is lost. */
  addLost(object: Match, since: number): void {
    if (!this.#owed.has(object.uid)) this.#lost.set(object.uid, { object, since });
  }

  async publish(to: Replayer): Promise<void> {
    await mapInOrder(AT_ONCE, [...this.#owed.values()], ({ object, fired }) => to.replay(object, fired));
    await mapInOrder(AT_ONCE, [...this.#lost.values()], ({ object, since }) => to.replayLost(object, since));
  }
}
