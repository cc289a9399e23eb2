import { bookkeepingOf, concernsSecretSyncs, MINUTE, type SecretSync } from '@freshet/api';
import type { RequestHistory } from '@freshet/bus';
import type { Clock } from '@freshet/runtime';
import { MultiIndex } from './multi-index.ts';
import type { Outbox } from './outbox.ts';
import { Replay, type Replayer } from './replay.ts';

/** How far a syncer's clock may be ahead of the broker's. */
const MAX_SKEW_MS = 5 * MINUTE;
/** Longer than any read takes. A gap in the history of an older one has opened since a watcher checked it. */
const RECENT_MS = 10 * MINUTE;

/** The time from which an object may have missed requests. */
interface Window {
  sync: SecretSync;
  since: number;
  readAt: number;
}

/**
 * A request can fire while the read that will first report its id is under way. It then matches nothing, although
 * that read may have begun too early to see what it announces. So when an object gains an id, the requests since
 * then are read again from freshet.due. Nothing is kept in memory, so neither a flood nor a new leader forgets one.
 */
export class LateIds {
  readonly #unchecked = new Set<SecretSync>();

  constructor(
    private readonly history: RequestHistory,
    private readonly publisher: Replayer,
    private readonly outbox: Pick<Outbox, 'put' | 'putWithOthers'>,
    private readonly clock: Pick<Clock, 'now'>,
  ) {}

  /** Objects that gain ids at about the same time share one pass over the history. */
  onSync(now: SecretSync | undefined, before: SecretSync | undefined): void {
    const { idsSince } = bookkeepingOf(now?.status);
    if (!now || idsSince === undefined || idsSince === bookkeepingOf(before?.status).idsSince) return;
    this.#unchecked.add(now);
    this.outbox.putWithOthers('late ids', async () => {
      const syncs = [...this.#unchecked];
      await this.#check(syncs);
      for (const sync of syncs) this.#unchecked.delete(sync);
    });
  }

  /** For a new leader, which cannot know what the last one had checked. */
  checkAll(syncs: readonly SecretSync[]): void {
    this.outbox.put('earlier ids', () => this.#check(syncs));
  }

  async #check(syncs: readonly SecretSync[]): Promise<void> {
    const windows = syncs.flatMap((sync) => windowOf(sync) ?? []);
    if (windows.length === 0) return;
    const byId = new MultiIndex<Window>(({ sync }) => sync.status?.ids ?? []);
    for (const window of windows) byId.replace(undefined, window);

    const replay = new Replay();
    const earliest = windows.reduce((time, { since }) => Math.min(time, since), Infinity);
    for await (const fired of this.history.since(earliest)) {
      const { id, namespace } = fired.request;
      if (id === undefined || !concernsSecretSyncs(fired.request)) continue;
      for (const { sync, since } of byId.find(id)) {
        const isInNamespace = !namespace || namespace === sync.metadata.namespace;
        if (isInNamespace && fired.time >= since) replay.add(sync.metadata, fired);
      }
    }
    const completeSince = await this.history.completeSince();
    for (const { sync, since, readAt } of windows) {
      if (since < completeSince && this.clock.now() - readAt < RECENT_MS)
        replay.addLost(sync.metadata, since);
    }
    await replay.publish(this.publisher);
  }
}

// Work can wait long in a queue, and a request that fired well before the read began was served by it.
function windowOf(sync: SecretSync): Window | undefined {
  const { idsSince } = bookkeepingOf(sync.status);
  if (idsSince === undefined) return undefined;
  const readAt = Date.parse(sync.status?.lastSync ?? '') || idsSince;
  return { sync, since: Math.max(idsSince, readAt - MAX_SKEW_MS), readAt };
}
