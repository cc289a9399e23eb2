import { type Counter, counterFromZero, Histogram, type Registry, scrapedGauge } from '@freshet/runtime';

export interface Metrics {
  requests: Counter<'result'>;
  timerLateness: Histogram<'kind'>;
}

export function createMetrics(registry: Registry): Metrics {
  return {
    requests: counterFromZero(
      registry,
      {
        name: 'freshet_requests_total',
        help: 'Requeue requests, by result: immediate, timed, cancel or rejected.',
      },
      { result: ['immediate', 'timed', 'cancel', 'rejected'] },
    ),
    timerLateness: new Histogram({
      name: 'freshet_timer_lateness_seconds',
      help: 'How long after its time a timer fired, by kind: sync, request or named.',
      labelNames: ['kind'],
      registers: [registry],
    }),
  };
}

/** `count` gives nothing while Redis is away. */
export function observeTimers(registry: Registry, count: () => Promise<Record<string, number>>): void {
  scrapedGauge(
    registry,
    { name: 'freshet_timers', help: 'Timers in Redis, by state: waiting or firing.', labelNames: ['state'] },
    async () => Object.entries(await count()).map(([state, timers]) => [{ state }, timers]),
  );
}
