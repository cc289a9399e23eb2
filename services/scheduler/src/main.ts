import { Bus, Consumer, decodeTimedCopy, FairConsumer, observeQueues, QUEUES } from '@freshet/bus';
import { type Service, type SettingValues, systemClock } from '@freshet/runtime';
import { createMetrics, observeTimers } from './metrics.ts';
import { NextSyncs, scheduleStreamsOn } from './next-syncs.ts';
import { connectRedis } from './redis.ts';
import { openRequestStreams } from './request-streams.ts';
import { namespaceOfRequeue, Requests } from './requests.ts';
import type { settings } from './settings.ts';
import { cleanUpTimers } from './timer-cleanup.ts';
import { Timers } from './timers.ts';

const MESSAGES_AT_ONCE = 64;

export async function start(service: Service, values: SettingValues<typeof settings>): Promise<void> {
  const { log } = service;
  const redis = await connectRedis(service, values);
  const bus = await Bus.join(service, values);
  const metrics = createMetrics(service.metrics);

  const timers = new Timers(redis, log, metrics);
  const requests = new Requests(openRequestStreams(service, bus), timers, systemClock, log, metrics);
  const nextSyncs = new NextSyncs(scheduleStreamsOn(bus), timers);
  observeQueues(service.metrics, bus);
  observeTimers(service.metrics, () => timers.count());

  timers.start((timer) => (timer.kind === 'request' ? requests.onTimer(timer) : nextSyncs.onTimer(timer)));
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
