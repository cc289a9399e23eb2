import { Bus, Consumer, decodeTimedCopy, FairConsumer, observeQueues, QUEUES } from '@freshet/bus';
import { type Service, type SettingValues, systemClock } from '@freshet/runtime';
import { createMetrics, observeTimers } from './metrics.ts';
import { NamedTimers, namespaceOfRecord } from './named-timers.ts';
import { NextSyncs, scheduleStreamsOn } from './next-syncs.ts';
import { QueuedMessages } from './queued-messages.ts';
import { recordMirrorIn } from './record-mirror.ts';
import { connectRedis } from './redis.ts';
import { openBoundedStreams, requestStreamsOn } from './request-streams.ts';
import { namespaceOfRequeue, Requests } from './requests.ts';
import type { settings } from './settings.ts';
import { cleanUpTimers } from './timer-cleanup.ts';
import { TimerRecords } from './timer-records.ts';
import { recordStreamOn, requeueStreamOn } from './timer-streams.ts';
import { Timers } from './timers.ts';

const MESSAGES_AT_ONCE = 64;

export async function start(service: Service, values: SettingValues<typeof settings>): Promise<void> {
  const { log } = service;
  const redis = await connectRedis(service, values);
  const bus = await Bus.join(service, values);
  const metrics = createMetrics(service.metrics);

  const timers = new Timers(redis, log, metrics);
  const bounded = openBoundedStreams(service, bus);
  const streams = requestStreamsOn(bus, bounded);
  const records = new TimerRecords(recordStreamOn(bus, bounded.timers), recordMirrorIn(redis), timers, log);
  const named = new NamedTimers(streams, records, new QueuedMessages(requeueStreamOn(bus)), systemClock, log);
  const requests = new Requests(streams, timers, named, systemClock, log, metrics);
  const nextSyncs = new NextSyncs(scheduleStreamsOn(bus), timers);
  observeQueues(service.metrics, bus);
  observeTimers(service.metrics, () => timers.count());

  timers.start((timer) => {
    if (timer.kind === 'sync') return nextSyncs.onTimer(timer);
    return timer.kind === 'named' ? named.onTimer(timer) : requests.onTimer(timer);
  });
  service.readyWhen('redis', () => timers.available && !timers.isRefused);
  service.onStop(() => timers.stop());
  void cleanUpTimers(service, nextSyncs, () => timers.available && bus.connected);

  const consumers = [
    new FairConsumer(bus, log, {
      queue: QUEUES.requeue,
      workers: MESSAGES_AT_ONCE,
      namespaceOf: namespaceOfRequeue,
      handle: (message) => requests.onRequeue(message),
    }),
    new FairConsumer(bus, log, {
      queue: QUEUES.timed,
      workers: MESSAGES_AT_ONCE,
      namespaceOf: (message) => decodeTimedCopy(message)?.request.namespace,
      handle: (message) => requests.onCopy(message),
    }),
    new FairConsumer(bus, log, {
      queue: QUEUES.timers,
      workers: MESSAGES_AT_ONCE,
      namespaceOf: namespaceOfRecord,
      handle: (message) => named.onRecord(message),
    }),
    new Consumer(bus, log, {
      queue: QUEUES.schedule,
      limit: MESSAGES_AT_ONCE,
      able: () => timers.available,
      handle: (message) => nextSyncs.onAnnouncement(message),
    }),
  ];
  service.readyWhen('requests', () => consumers.every(({ attached }) => attached));
  service.onStop(() => Promise.all(consumers.map((consumer) => consumer.stop())));
}
