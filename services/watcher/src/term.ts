import { setMaxListeners } from 'node:events';
import { answerVersions, type Bus, Consumer, QUEUES } from '@freshet/bus';
import type { KubeClient } from '@freshet/kube';
import type { Logger } from '@freshet/runtime';
import { Announcer } from './announcer.ts';
import type { Caches } from './caches.ts';
import { Dispatcher, SWEEP_EVERY_MS } from './dispatcher.ts';
import { FanOut } from './fan-out.ts';
import type { Metrics } from './metrics.ts';
import { Outbox } from './outbox.ts';
import { RulePublisher } from './rules/rule-publisher.ts';
import { RuleRequests } from './rules/rule-requests.ts';

const REQUESTS_AT_ONCE = 32;

export interface TermContext {
  bus: Bus;
  kube: KubeClient;
  caches: Caches;
  log: Logger;
  metrics: Metrics;
}

export interface Term {
  readonly requests: Pick<Consumer, 'attached'>;
  end(): Promise<void>;
}

/**
 * Wires up what only the leader does. All of it is safe to do twice, so two watchers that both think they lead
 * waste effort and do no harm.
 */
export function beginTerm({ bus, kube, caches, log, metrics }: TermContext): Term {
  const term = new AbortController();
  setMaxListeners(0, term.signal);
  const outbox = new Outbox(log, term.signal);
  const dispatcher = new Dispatcher(bus, caches, outbox, metrics);
  const announcer = new Announcer(bus, caches, outbox);
  const ruleRequests = new RuleRequests(bus, caches.rules, outbox, log);
  const fanOut = new FanOut(bus, kube, caches, ruleRequests, outbox, log, metrics);
  const rulePublisher = new RulePublisher(bus, caches.rules, outbox, log);

  caches.listener = {
    onSync(key, now, before) {
      dispatcher.onSync(key, now, before);
      announcer.onSync(now, before);
      fanOut.onSync(now, before);
    },
    onTarget: (sync, now, before) => dispatcher.onTarget(sync, now, before),
    onAffected: (syncs) => dispatcher.onAffected(syncs),
    onSyncsListed: () => announcer.announceAll(),
  };
  caches.rules.listener = rulePublisher;
  const sweep = (): void => {
    dispatcher.sweep();
    rulePublisher.sweep();
    ruleRequests.sweep();
  };
  const stopListening = bus.onReconnect(() => announcer.announceAll());
  const stopAnswering = answerVersions(bus, (about) => caches.versionOf(about));
  const sweeps = setInterval(sweep, SWEEP_EVERY_MS);

  sweep();
  fanOut.recall();
  announcer.announceAll();
  const requests = new Consumer(bus, log, {
    queue: QUEUES.due,
    limit: REQUESTS_AT_ONCE,
    handle: (delivery) => fanOut.onDue(delivery),
  });

  const end = async (): Promise<void> => {
    await requests.stop();
    caches.listener = undefined;
    caches.rules.listener = undefined;
    stopListening();
    stopAnswering();
    clearInterval(sweeps);
    term.abort();
  };
  return { requests, end };
}
