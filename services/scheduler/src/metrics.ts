import { Counter, Histogram, type Registry } from '@freshet/runtime';

export interface Metrics {
  requests: Counter<'result'>;
  timerLateness: Histogram<'kind'>;
}

export function createMetrics(registry: Registry): Metrics {
  const registers = [registry];
  return {
    requests: new Counter({
      name: 'freshet_requests_total',
      help: 'Requeue requests, by result: immediate, timed or rejected.',
      labelNames: ['result'],
      registers,
    }),
    timerLateness: new Histogram({
      name: 'freshet_timer_lateness_seconds',
      help: 'How long after its time a timer fired, by kind: sync or request.',
      labelNames: ['kind'],
      registers,
    }),
  };
}
