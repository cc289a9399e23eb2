import { SyncFailure } from '@freshet/api';
import { Counter, Histogram, type Registry } from '@freshet/runtime';

export interface Metrics {
  syncs: Counter<'result' | 'reason' | 'trigger'>;
  syncSeconds: Histogram;
  requestSeconds: Histogram;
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
    requestSeconds: new Histogram({
      name: 'freshet_request_to_secret_seconds',
      help: 'Time from when a request was due until a Secret that it matched was up to date.',
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900],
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

export async function countRead<T>(metrics: Metrics, provider: string, read: Promise<T>): Promise<T> {
  const reading = await read.catch((error: unknown) => {
    if (error instanceof SyncFailure) metrics.backendReads.inc({ provider, result: error.reason });
    throw error;
  });
  metrics.backendReads.inc({ provider, result: 'ok' });
  return reading;
}
