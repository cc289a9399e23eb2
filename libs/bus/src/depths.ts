import { type Registry, type Sample, scrapedGauge } from '@freshet/runtime';
import type { ConsumerInfo } from 'nats';
import type { Bus } from './bus.ts';
import { type Queue, QUEUES, STREAMS } from './topology.ts';
import { RULE_QUEUE, WAKE_QUEUE } from './waking.ts';
import { COPIES_QUEUE, LANES, workQueue } from './work.ts';

/** The queues that are empty when Freshet has caught up, by the names that metrics give them. */
export const BACKLOGS: Record<string, Queue> = {
  requeue: QUEUES.requeue,
  due: QUEUES.due,
  schedule: QUEUES.schedule,
  ...Object.fromEntries(LANES.map((lane) => [`work-${lane}`, workQueue(lane)])),
  'work-copies': COPIES_QUEUE,
  'work-wake': WAKE_QUEUE,
  'work-rule': RULE_QUEUE,
};

/** Messages that were not yet delivered, and those that are in hand or were put off. */
export function depthOf({ num_pending, num_ack_pending }: ConsumerInfo): number {
  return num_pending + num_ack_pending;
}

/** Watchers and schedulers both report these, since a queue grows when the service that empties it is gone. */
export function observeQueues(registry: Registry, bus: Bus): void {
  // In `freshet all` the two share a registry.
  if (registry.getSingleMetric('freshet_queue_depth')) return;
  const sampleOf = ([queue, { stream, consumer }]: [string, Queue]): Promise<Sample<'queue'>[]> =>
    bus.manager.consumers.info(stream, consumer).then(
      (info) => [[{ queue }, depthOf(info)]],
      () => [],
    );
  scrapedGauge(
    registry,
    {
      name: 'freshet_queue_depth',
      help: 'Messages that wait in a queue, or are in hand.',
      labelNames: ['queue'],
    },
    async () => (bus.connected ? (await Promise.all(Object.entries(BACKLOGS).map(sampleOf))).flat() : []),
  );
  const observeSize = (stream: string, name: string, help: string): void =>
    scrapedGauge(registry, { name, help }, async () =>
      bus.connected ? [[{}, (await bus.manager.streams.info(stream)).state.messages]] : [],
    );
  observeSize(
    STREAMS.timed.name,
    'freshet_timed_requests',
    'Timed requests with no timerId that wait for their time.',
  );
  observeSize(
    STREAMS.timers.name,
    'freshet_named_timers',
    'Timers with a timerId that wait, or ended within the last hour.',
  );
}
