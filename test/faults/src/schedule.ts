import { API_SERVER_FAULTS } from './faults/api-server.ts';
import { NATS_FAULTS } from './faults/nats.ts';
import { REDIS_FAULTS } from './faults/redis.ts';
import { SERVICE_FAULTS } from './faults/services.ts';
import type { Random } from './random.ts';
import type { Topology } from './trial.ts';

export const FAULTS = { ...SERVICE_FAULTS, ...REDIS_FAULTS, ...NATS_FAULTS, ...API_SERVER_FAULTS };

type Kind = keyof typeof FAULTS;

/** The faults of a lane come one after another, since they need the same things. Lanes overlap freely. */
export type Lanes = Kind[][];

/** NATS 2.9, which the tests may be given, can come back from this with replicas that disagree. */
export const ONLY_IN_A_SOAK: Kind[] = ['nats-quorum-lost'];

/** Between them, every other kind of fault once, in lanes of about the same length. */
export const SHORT_RUN: Record<Topology, Lanes> = {
  single: [
    ['nats-emptied', 'redis-killed', 'redis-rolled-back', 'nats-restarted', 'nats-frozen'],
    [
      'syncer-killed',
      'scheduler-killed',
      'watcher-killed',
      'syncer-paused-reading',
      'syncer-killed-reporting',
      'syncers-scaled',
    ],
    ['watches-expired', 'clocks-apart', 'api-throttling', 'two-leaders'],
  ],
  replicated: [
    ['redis-flushed', 'redis-failed-over', 'redis-frozen'],
    ['nats-leader-lost'],
    ['syncer-paused-writing', 'watcher-paused', 'rolling-restart'],
    ['watches-dropped', 'api-restarted'],
  ],
};

const ONLY_FOR: Record<Topology, Kind[]> = {
  single: ['redis-killed', 'redis-rolled-back'],
  replicated: ['redis-failed-over', 'nats-leader-lost', 'nats-quorum-lost'],
};

/** Endless rounds of a soak. Each lane deals its faults like cards, so none is left out for long. */
export function* rounds(topology: Topology, random: Random): Generator<Lanes> {
  const unfit = ONLY_FOR[topology === 'single' ? 'replicated' : 'single'];
  function* deck(name, faults): Generator<Kind> {
    const choices = random.stream(name);
    for (;;) yield* choices.shuffled(Object.keys(faults).filter((kind) => !unfit.includes(kind)));
  }
  const stores = deck('stores', { ...NATS_FAULTS, ...REDIS_FAULTS });
  const services = deck('services', SERVICE_FAULTS);
  const apiServer = deck('api-server', API_SERVER_FAULTS);
  const deal = (from, count) => Array.from({ length: count }, () => from.next().value);
  // An emptying excuses what is in flight, so it goes first, before there is anything else to hide.
  const emptyingFirst = (a, b) => Number(b === 'nats-emptied') - Number(a === 'nats-emptied');
  for (;;)
    yield [deal(stores, 2).toSorted(emptyingFirst), deal(services, 3), deal(apiServer, random.between(0, 1))];
}
