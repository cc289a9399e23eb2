import {
  type Bus,
  Consumer,
  decodeWork,
  type Delivery,
  type Disposition,
  LANES,
  type Work,
  workQueue,
} from '@freshet/bus';
import type { Service } from '@freshet/runtime';
import { Slots } from './slots.ts';

export interface LaneOptions {
  concurrency: number;
  able(): boolean;
  handle(work: Work, delivery: Delivery): Promise<Disposition>;
}

/** Consumes the three lanes into one set of slots, urgent work first. */
export function consumeLanes(service: Service, bus: Bus, options: LaneOptions): void {
  const { concurrency } = options;
  const slots = new Slots(concurrency);
  const consumers = LANES.map(
    (lane, rank) =>
      new Consumer(bus, service.log, {
        queue: workQueue(lane),
        // Routine polls never fill the slots, so urgent work finds one free.
        limit: lane === 'due' ? Math.ceil(concurrency * 0.75) : concurrency,
        able: () => options.able(),
        handle: (delivery) =>
          slots.run(rank, async () => {
            const work = decodeWork(lane, delivery);
            if (!work) return 'done';
            return service.stopping.aborted ? { againInMs: 0 } : options.handle(work, delivery);
          }),
      }),
  );
  service.readyWhen('work', () => consumers.every(({ attached }) => attached));
  service.onStop(() => Promise.all(consumers.map((consumer) => consumer.stop())));
}
