import { Counter, Histogram, type Registry } from '@freshet/runtime';

export interface Metrics {
  syncs: Counter<'result' | 'reason' | 'trigger'>;
  syncSeconds: Histogram;
  backendReads: Counter<'provider' | 'result'>;
}

export function createMetrics(registry: Registry): Metrics {
  const registers = [registry];
  return {
    syncs: new Counter({
      name: 'freshet_syncs_total',
      help: 'Syncs, by result (changed, unchanged or failed), Ready reason and trigger.',
      labelNames: ['result', 'reason', 'trigger'],
      registers,
    }),
    syncSeconds: new Histogram({
      name: 'freshet_sync_duration_seconds',
      help: 'Time from the start of a read until its result is reported.',
      registers,
    }),
    backendReads: new Counter({
      name: 'freshet_backend_reads_total',
      help: 'Reads of a value from a backend, by provider and result (ok, or a Ready reason).',
      labelNames: ['provider', 'result'],
      registers,
    }),
  };
}
