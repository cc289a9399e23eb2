import {
  type Bus,
  decodeAnnouncement,
  type Delivery,
  type Disposition,
  forgetAnnouncement,
  publishWork,
} from '@freshet/bus';
import type { SyncTimer } from './timer.ts';
import type { Timers } from './timers.ts';

/** Keeps one timer for each object's status.nextSync, as the watcher announces it. */
export class NextSyncs {
  constructor(
    private readonly bus: Bus,
    private readonly timers: Timers,
  ) {}

  async onAnnouncement(delivery: Delivery): Promise<Disposition> {
    const announcement = decodeAnnouncement(delivery);
    if (!announcement) return 'done';
    const { object, uid, at, replaces, hints, deleted } = announcement;
    if (at !== undefined) await this.timers.add({ kind: 'sync', object, uid, at, hints });
    if (replaces !== undefined && replaces !== at)
      await this.timers.remove({ kind: 'sync', object, uid, at: replaces });
    if (deleted) await forgetAnnouncement(this.bus, delivery);
    return 'done';
  }

  async onTimer({ object, hints }: SyncTimer): Promise<void> {
    await publishWork(this.bus, { ...hints, lane: 'due', object });
  }
}
