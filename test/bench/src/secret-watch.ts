import { Informer, SECRETS } from '@freshet/kube';
import { createLogger, sleep, within } from '@freshet/runtime';
import { until } from '@freshet/sandbox';
import { fromDriver } from '@freshet/harness/tenant';

/** Calls back with each object of the collection that changes. Resolves with its stop. */
export async function watchObjects(world, collection, onChange) {
  const stopping = new AbortController();
  const informer = new Informer(world.kube, createLogger('bench', 'silent'), {
    ...collection,
    watchSeconds: 3600,
    keep: (object) => object,
    onChange: (_key, object) => object && onChange(object),
  });
  void informer.run(stopping.signal);
  await until('the watch is open', () => informer.watching);
  return () => stopping.abort();
}

/** Calls back with the name and the data of each Secret that changes in the namespace. Resolves with its stop. */
export function watchSecrets({ world, namespace }, onChange) {
  return watchObjects(world, { resource: SECRETS, namespace }, ({ metadata, data }) =>
    onChange(metadata.name, data),
  );
}

/** Times actions until a client of the API server sees their effect, which is the same for Freshet and a floor. */
export class Stopwatch {
  #awaited = new Map();
  stop;

  static async start(tenant) {
    const stopwatch = new Stopwatch();
    stopwatch.stop = await watchSecrets(tenant, (name) => stopwatch.#awaited.get(name)?.(performance.now()));
    return stopwatch;
  }

  /** Milliseconds from the start of the action until the Secret changes. */
  async time(name, act) {
    const seen = new Promise((resolve) => this.#awaited.set(name, resolve));
    const began = performance.now();
    await act();
    const ended = await within(60_000, `the watch for ${name}`, seen);
    this.#awaited.delete(name);
    return ended - began;
  }
}

/** The times from creating a SecretSync until its Secret exists, for objects made one at a time. */
export async function timeFirstSyncs(tenant, count, spec = fromDriver('new')) {
  const stopwatch = await Stopwatch.start(tenant);
  tenant.driver.set('new', { data: { a: '1' } });
  const times = [];
  for (const name of Array.from({ length: count }, () => `new-${crypto.randomUUID()}`)) {
    times.push(await stopwatch.time(name, () => tenant.sync(name, spec)));
    await tenant.event('changed', name);
    await sleep(QUIET_MS);
  }
  stopwatch.stop();
  return times;
}

/** Between samples, so that what follows one write is not counted toward the next. */
export const QUIET_MS = 30;
