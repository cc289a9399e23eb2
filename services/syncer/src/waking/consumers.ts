import { type Bus, Consumer, decodeRuleReport, decodeWake, RULE_QUEUE, WAKE_QUEUE } from '@freshet/bus';
import type { KubeClient } from '@freshet/kube';
import { Counter, type Service } from '@freshet/runtime';
import { reportOnRule } from './rule-status.ts';
import { Waker } from './waker.ts';

const WAKES_AT_ONCE = 16;

/** Does the writing for RequeueRules. It needs no backend, so it does not queue for the slots of the syncs. */
export function consumeWakes(service: Service, bus: Bus, kube: KubeClient): void {
  const wakes = new Counter({
    name: 'freshet_wakes_total',
    help: 'Wake-ups for RequeueRules, by result: woken, skipped or failed.',
    labelNames: ['result'],
    registers: [service.metrics],
  });
  const waker = new Waker(bus, kube, wakes);
  const consumers = [
    new Consumer(bus, service.log, {
      queue: WAKE_QUEUE,
      limit: WAKES_AT_ONCE,
      async handle(delivery) {
        const wake = decodeWake(delivery);
        return wake ? waker.handle(wake, delivery) : 'done';
      },
    }),
    new Consumer(bus, service.log, {
      queue: RULE_QUEUE,
      limit: 1,
      async handle(delivery) {
        const report = decodeRuleReport(delivery);
        if (report) await reportOnRule(kube, report);
        return 'done';
      },
    }),
  ];
  service.readyWhen('wakes', () => consumers.every(({ attached }) => attached));
  service.onStop(() => Promise.all(consumers.map((consumer) => consumer.stop())));
}
