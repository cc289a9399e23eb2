import { keyOf, nextSyncOf, type ObjectRef, SECOND, type SecretSync } from '@freshet/api';
import { announce, announcedObjects, type Bus, lastAnnouncement } from '@freshet/bus';
import { SECRET_SYNCS } from '@freshet/kube';
import type { Caches } from './caches.ts';
import type { Outbox } from './outbox.ts';
import { dueHintsFor } from './work-hints.ts';

/** A timer that is further off than this loses nothing by being set a moment later. */
const SOON_MS = 3 * SECOND;

/** Tells the scheduler each object's next sync, and everyone when an object has gone. */
export class Announcer {
  constructor(
    private readonly bus: Bus,
    private readonly caches: Caches,
    private readonly outbox: Outbox,
  ) {}

  onSync(now: SecretSync | undefined, before: SecretSync | undefined): void {
    const isSameObject = now?.metadata.uid === before?.metadata.uid;
    if (before && !isSameObject)
      this.#reportDeleted(before.metadata, before.metadata.uid, nextSyncOf(before.status));
    if (now && (!isSameObject || now.status?.nextSync !== before?.status?.nextSync)) {
      this.#announce(now, nextSyncOf(before?.status));
    }
  }

  /** Restores timers that Redis has lost, and finds the objects that were deleted while nobody was watching. */
  announceAll(): void {
    for (const sync of this.caches.catalog.all()) this.#announce(sync);
    this.outbox.put('find deleted', async () => {
      for (const object of await announcedObjects(this.bus)) {
        if (!this.#isAbsent(object)) continue;
        const last = await lastAnnouncement(this.bus, object);
        if (last && !last.deleted && this.#isAbsent(object)) this.#reportDeleted(object, last.uid, last.at);
      }
    });
  }

  #isAbsent(object: ObjectRef): boolean {
    return this.caches.knows(SECRET_SYNCS, object.namespace) && !this.caches.catalog.get(keyOf(object));
  }

  #announce(sync: SecretSync, replaces?: number): void {
    const { metadata, status } = sync;
    const at = nextSyncOf(status);
    const hints = at === undefined ? undefined : dueHintsFor(sync, this.caches);
    const announcement = { object: metadata, uid: metadata.uid, at, replaces, hints };
    const key = `schedule ${keyOf(metadata)}`;
    const send = (): Promise<void> => announce(this.bus, announcement);
    if ((at ?? Infinity) - Date.now() < SOON_MS) this.outbox.put(key, send);
    else this.outbox.putWithOthers(key, send);
  }

  // The event comes first: until the deletion is announced, the next `announceAll` would find it again.
  #reportDeleted({ namespace, name }: ObjectRef, uid: string, replaces: number | undefined): void {
    const object = { namespace, name };
    this.outbox.put(`deleted ${uid}`, async () => {
      await this.bus.emit(
        { what: 'deleted', data: { kind: 'SecretSync', ...object } },
        { id: `deleted-${uid}` },
      );
      if (this.caches.catalog.get(keyOf(object))) return;
      this.outbox.put(`schedule ${keyOf(object)}`, () =>
        announce(this.bus, { object, uid, replaces, deleted: true }),
      );
    });
  }
}
