import { keyOf } from '@freshet/api';
import { Bus, Locks } from '@freshet/bus';
import { Freshet } from '@freshet/client';
import { createMetrics, Engine, OUTAGE_TIMEOUT_MS, Reporter } from '@freshet/engine';
import { KubeClient } from '@freshet/kube';
import { WorkQueue } from '@freshet/queue';
import { retry, type Service, type SettingValues, systemClock } from '@freshet/runtime';
import { Accesses } from './accesses.ts';
import { discover } from './discovery.ts';
import { dispatch } from './dispatcher.ts';
import { Driver } from './driver/driver.ts';
import { CALLS } from './driver/messages.ts';
import { BucketAccessKind } from './kind.ts';
import { deletedNotice } from './notices.ts';
import { Renewer } from './renewer.ts';
import { durableFor, Requests } from './requests.ts';
import type { settings } from './settings.ts';

const GRANTS_AT_ONCE = 8;

export async function start(service: Service, values: SettingValues<typeof settings>): Promise<void> {
  const { log, stopping } = service;
  const since = new Date(performance.timeOrigin);
  const kube = KubeClient.fromKubeconfig(values.kubeconfig, values.context);
  const retryingKube = kube.withRetries(OUTAGE_TIMEOUT_MS);
  const bus = await Bus.join(service, values);
  const metrics = createMetrics(service.metrics);
  const reporter = new Reporter(bus, log, metrics);
  const driver = new Driver(values.cosiEndpoint);
  const identity = await discover(kube, driver, log);
  log.info(identity, 'found the driver');

  const accesses = new Accesses(retryingKube, log, identity, (metadata) => {
    reporter
      .publish(deletedNotice(metadata))
      .catch((error: unknown) => log.warn({ error, object: keyOf(metadata) }, 'cannot report a deletion'));
  });
  service.readyWhen('kubernetes', () => accesses.watching);
  await accesses.fill(stopping);

  const renewer = new Renewer(retryingKube, driver, CALLS[identity.version].grant, metrics);
  const queue = new WorkQueue({
    workers: 2 * GRANTS_AT_ONCE,
    log,
    stopping,
    loadOf: () => ({ capacity: GRANTS_AT_ONCE, pending: driver.pending }),
  });
  const engine = new Engine(queue, { locks: await Locks.open(bus), reporter, clock: systemClock });
  const kind = new BucketAccessKind(accesses, renewer);
  const working = dispatch(accesses, (work) => engine.submit(kind, work), stopping);
  service.onStop(() => working);

  const requests = new Requests(bus, accesses);
  const consumer = await retry({ forMs: OUTAGE_TIMEOUT_MS, pauseAfter: () => 0 }, () =>
    new Freshet(bus.connection).consumeDue(
      {
        durable: durableFor(identity.driverName),
        since,
        signal: stopping,
        onError: (error, { requestId }) =>
          log.error({ error, requestId }, 'could not handle a request; it will come again'),
      },
      (request, messageId) => requests.handle(request, messageId),
    ),
  );
  service.onStop(() => consumer.done);
}
