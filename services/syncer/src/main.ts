import { SECOND } from '@freshet/api';
import {
  Bus,
  Consumer,
  type ConsumerOptions,
  COPIES_QUEUE,
  decodeCopiesWork,
  decodeRuleReport,
  decodeWake,
  type Delivery,
  LANES,
  Locks,
  refusedLoginStore,
  RULE_QUEUE,
  versionAsker,
  WAKE_QUEUE,
  workQueue,
} from '@freshet/bus';
import { createMetrics, Engine, OUTAGE_TIMEOUT_MS, Reporter } from '@freshet/engine';
import { EventRecorder, followApiServer, KubeClient, Scope } from '@freshet/kube';
import { WorkQueue } from '@freshet/queue';
import { type Service, type SettingValues, systemClock } from '@freshet/runtime';
import { Limiters } from './backends/limiters.ts';
import { Lockouts } from './backends/lockouts.ts';
import { createBackendMetrics } from './backends/metrics.ts';
import { Providers } from './backends/providers.ts';
import { BackendStatuses } from './backends/statuses.ts';
import { FanOut } from './copies/fan-out.ts';
import { ClusterSecretSyncKind } from './copies/kind.ts';
import { MountRefresher } from './delivery/mounts.ts';
import { KeptStore } from './kept/store.ts';
import { RuleKind } from './rules/rule-kind.ts';
import { WakeKind } from './rules/wake-kind.ts';
import { SecretSyncKind } from './secret-sync/kind.ts';
import { Lanes, received } from './secret-sync/lanes.ts';
import { Loader } from './secret-sync/load.ts';
import { StatusStore } from './secret-sync/status-store.ts';
import type { settings } from './settings.ts';
import { KnownTargets } from './target/known.ts';

/** Far more than the queue keeps, so that it can reach what is behind a backlog. */
const MESSAGES_AT_ONCE = 8192;

export async function start(service: Service, values: SettingValues<typeof settings>): Promise<void> {
  const { log, stopping } = service;
  const scope = new Scope(values.namespaces, values.clusterKinds);
  const kube = KubeClient.fromKubeconfig(values.kubeconfig, values.context).within(scope);
  const retrying = kube.withRetries(2 * SECOND);
  const bus = await Bus.join(service, values);
  const metrics = createMetrics(service.metrics);
  const backendMetrics = createBackendMetrics(service.metrics);

  const workers = values.concurrency;
  const limiters = new Limiters({ bus, log, metrics: backendMetrics, maxConcurrency: workers });
  const queue = new WorkQueue({
    workers,
    log,
    stopping,
    loadOf: (backend) => limiters.loadOf(backend),
    onDeferred: (cause) => backendMetrics.deferred.inc({ cause }),
  });
  const events = new EventRecorder(kube, log, () => queue.hasBacklog);
  const reporter = new Reporter(bus, log, metrics, (event) => events.record(event));
  const locks = await Locks.open(bus);
  const engine = new Engine(queue, { locks, reporter, clock: systemClock });

  const statuses = new StatusStore(retrying, log);
  const lockouts = new Lockouts(locks, refusedLoginStore(bus));
  const providers = new Providers({
    kube,
    limiters,
    lockouts,
    statuses: new BackendStatuses(kube, log),
    allowedRanges: values.backendAllowCidrs,
    proxyFor: (url) => (values.backendProxy && !values.backendNoProxy(url) ? values.backendProxy : undefined),
    metrics: { ...metrics, ...backendMetrics },
  });
  const store = new KeptStore(kube.withRetries(OUTAGE_TIMEOUT_MS), log);
  const askVersion = versionAsker(bus);
  const targets = new KnownTargets(askVersion);
  const tools = { kube: retrying, providers, statuses, store, targets, metrics: backendMetrics };
  const loader = new Loader({ ...tools, bus, limiters, askVersion });
  const mounts = new MountRefresher(retrying, events, service.metrics);
  const lanes = new Lanes(engine, new SecretSyncKind({ ...tools, loader, mounts }));
  const copies = new ClusterSecretSyncKind(retrying, new FanOut({ kube, mounts, log }));
  const wakes = new WakeKind(kube, service.metrics);
  const rules = new RuleKind(kube);

  const able = followApiServer(service, kube);
  const consume = (check: string, queues: Pick<ConsumerOptions, 'queue' | 'handle'>[]): void => {
    const consumers = queues.map(
      (each) => new Consumer(bus, log, { ...each, able, limit: MESSAGES_AT_ONCE }),
    );
    service.readyWhen(check, () => consumers.every(({ attached }) => attached));
    service.onStop(() => Promise.all(consumers.map((consumer) => consumer.stop())));
  };
  consume('wakes', [
    {
      queue: WAKE_QUEUE,
      async handle(delivery) {
        const wake = decodeWake(delivery);
        return wake ? engine.submit(wakes, { wake, delivery }) : 'done';
      },
    },
    {
      queue: RULE_QUEUE,
      async handle(delivery) {
        const report = decodeRuleReport(delivery);
        return report ? engine.submit(rules, { report, delivery }) : 'done';
      },
    },
  ]);
  consume('work', [
    ...LANES.map((lane) => ({
      queue: workQueue(lane),
      handle: (delivery: Delivery) => lanes.handle(lane, delivery),
    })),
    {
      queue: COPIES_QUEUE,
      async handle(delivery) {
        const work = decodeCopiesWork(delivery);
        return work ? engine.submit(copies, received(work, delivery)) : 'done';
      },
    },
  ]);
}
