import { expiryOf, isOverdue, readyOf, SECOND } from '@freshet/api';
import type { Election } from '@freshet/kube';
import { Counter, Gauge, type Registry } from '@freshet/runtime';
import type { Catalog } from './catalog.ts';

export interface Metrics {
  work: Counter<'lane'>;
  watchFailures: Counter<'resource'>;
}

export function createMetrics(registry: Registry): Metrics {
  const registers = [registry];
  return {
    work: new Counter({
      name: 'freshet_work_published_total',
      help: 'Work that the watcher published, by lane. It publishes in the due lane only for a timer that did not fire.',
      labelNames: ['lane'],
      registers,
    }),
    watchFailures: new Counter({
      name: 'freshet_watch_failures_total',
      help: 'Lists and watches that failed or went silent, and were replaced.',
      labelNames: ['resource'],
      registers,
    }),
  };
}

/** Gauges that are computed at each scrape, so a deleted object leaves nothing behind. */
export function observeState(registry: Registry, catalog: Catalog, election: Election): Gauge[] {
  const registers = [registry];
  return [
    new Gauge({
      name: 'freshet_watcher_leader',
      help: '1 on the active watcher, 0 on a standby.',
      registers,
      collect(): void {
        this.set(Number(election.leading));
      },
    }),
    new Gauge({
      name: 'freshet_secretsyncs',
      help: 'SecretSyncs by Ready reason. Pending: the current spec has not been acted on yet.',
      labelNames: ['reason'],
      registers,
      collect(): void {
        this.reset();
        for (const { metadata, status } of catalog.all()) {
          const isCurrent = status?.observedGeneration === metadata.generation;
          this.inc({ reason: (isCurrent && readyOf(status)?.reason) || 'Pending' });
        }
      },
    }),
    new Gauge({
      name: 'freshet_secretsync_expires_in_seconds',
      help: 'Time left until status.expiresAt, for each SecretSync that has one. Negative once it has expired.',
      labelNames: ['namespace', 'name'],
      registers,
      collect(): void {
        this.reset();
        for (const {
          metadata: { namespace, name },
          status,
        } of catalog.all()) {
          const expiry = expiryOf(status);
          if (expiry !== undefined) this.set({ namespace, name }, (expiry - Date.now()) / SECOND);
        }
      },
    }),
    new Gauge({
      name: 'freshet_secretsyncs_overdue',
      help: 'SecretSyncs whose nextSync has passed without a sync.',
      registers,
      collect(): void {
        const now = Date.now();
        this.set(catalog.all().filter((sync) => isOverdue(sync, now)).length);
      },
    }),
  ];
}
