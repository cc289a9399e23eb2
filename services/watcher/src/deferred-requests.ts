import type { DeferralStore, RequestHistory } from '@freshet/bus';
import type { Matcher } from './matcher.ts';
import { Replay, type Replayer } from './replay.ts';

/**
 * Keeps requests owed to a namespace whose objects cannot be listed. They cannot wait unacknowledged: the namespace
 * may have been deleted with its Roles, and freshet.due would then fill up for everyone. So only the time of the first
 * is stored, and the requests since then are read again from freshet.due once the namespace can be listed.
 */
export class DeferredRequests {
  /** What was last stored, so that two requests that are deferred at once cannot overwrite the earlier time. */
  readonly #stored = new Map<string, { since: number }>();

  constructor(
    private readonly store: DeferralStore,
    private readonly history: RequestHistory,
    private readonly matcher: Pick<Matcher, 'match' | 'allIn'>,
    private readonly publisher: Replayer,
  ) {}

  // It is stored anew even if the time stays, which keeps a replay that has already begun from removing it.
  async defer(namespace: string, time: number): Promise<void> {
    const earlier = this.#stored.get(namespace) ?? (await this.store.get(namespace));
    const since = Math.min(time, earlier?.since ?? time, this.#stored.get(namespace)?.since ?? time);
    this.#stored.set(namespace, { since });
    await this.store.set(namespace, since);
  }

  /** Serves the namespaces that can be listed again. */
  async resume(): Promise<void> {
    for (const namespace of await this.store.namespaces()) await this.#resume(namespace);
  }

  async #resume(namespace: string): Promise<void> {
    const stored = this.#stored.get(namespace);
    const all = await this.matcher.allIn(namespace);
    const deferral = all && (await this.store.get(namespace));
    if (!deferral) return;

    const replay = new Replay();
    for await (const fired of this.history.since(deferral.since)) {
      if ((fired.request.namespace ?? namespace) !== namespace) continue;
      const { matches, unlisted } = await this.matcher.match({ ...fired.request, namespace });
      if (unlisted.length > 0) return;
      for (const match of matches) replay.add(match, fired);
    }
    if (deferral.since < (await this.history.completeSince()))
      for (const match of all) replay.addLost(match, deferral.since);
    await replay.publish(this.publisher);
    await this.store.remove(deferral);
    if (this.#stored.get(namespace) === stored) this.#stored.delete(namespace);
  }
}
