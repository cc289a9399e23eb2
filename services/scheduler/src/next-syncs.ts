import type { ObjectRef } from '@freshet/api';
import {
  type Announcement,
  type Bus,
  decodeAnnouncement,
  type Delivery,
  type Disposition,
  forgetAnnouncement,
  hasHadAnnouncements,
  lastAnnouncement,
  publishWork,
  type Work,
} from '@freshet/bus';
import type { SyncTimer, TimerStore } from './timer.ts';

/** What NextSyncs needs of the broker. */
export interface ScheduleStreams {
  hasHadAnnouncements(): Promise<boolean>;
  lastAnnouncement(object: ObjectRef): Promise<Announcement | undefined>;
  forgetAnnouncement(delivery: Delivery): Promise<void>;
  publishWork(work: Work): Promise<unknown>;
}

export function scheduleStreamsOn(bus: Bus): ScheduleStreams {
  return {
    hasHadAnnouncements: () => hasHadAnnouncements(bus),
    lastAnnouncement: (object) => lastAnnouncement(bus, object),
    forgetAnnouncement: (delivery) => forgetAnnouncement(bus, delivery),
    publishWork: (work) => publishWork(bus, work),
  };
}

/** Keeps one timer for each object's status.nextSync, as the watcher announces it. */
export class NextSyncs {
  constructor(
    private readonly streams: ScheduleStreams,
    private readonly timers: TimerStore,
  ) {}

  async onAnnouncement(delivery: Delivery): Promise<Disposition> {
    const announcement = decodeAnnouncement(delivery);
    if (!announcement) return 'done';
    const { object, uid, at, replaces, hints, deleted } = announcement;
    if (at !== undefined) await this.timers.add({ kind: 'sync', object, uid, at, hints });
    // A timer whose time has passed has fired, or is about to fire in vain, so removing it would waste a call.
    if (replaces !== undefined && replaces !== at && replaces > Date.now())
      await this.timers.remove({ kind: 'sync', object, uid, at: replaces });
    if (deleted) await this.streams.forgetAnnouncement(delivery);
    return 'done';
  }

  async onTimer({ object, hints }: SyncTimer): Promise<void> {
    await this.streams.publishWork({ ...hints, lane: 'due', object });
  }

  /**
   * Removes each timer that its object's last announcement does not name, and returns how many those were. The stream
   * keeps one announcement for each object, so a scheduler that is down or behind misses some, and their `replaces`.
   */
  async removeStaleTimers(): Promise<number> {
    // The timers are then all that is left of the schedule.
    if (!(await this.streams.hasHadAnnouncements())) return 0;
    let removed = 0;
    for await (const page of this.timers.syncTimers()) {
      const results = await Promise.all(page.map((timer) => this.#removeIfStale(timer)));
      removed += results.filter(Boolean).length;
    }
    return removed;
  }

  async #removeIfStale(timer: SyncTimer): Promise<boolean> {
    if (await this.#isAnnounced(timer)) return false;
    await this.timers.remove(timer);
    // A watcher that is refilling an emptied stream may have announced it just before the removal.
    if (!(await this.#isAnnounced(timer))) return true;
    await this.timers.add(timer);
    return false;
  }

  async #isAnnounced({ object, uid, at }: SyncTimer): Promise<boolean> {
    const last = await this.streams.lastAnnouncement(object);
    return last?.uid === uid && last.at === at;
  }
}
