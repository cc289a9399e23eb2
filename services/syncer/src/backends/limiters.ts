import {
  type Backend,
  compareVersions,
  HOUR,
  keyOf,
  type Limits,
  limitsOf,
  loginKeyOf,
  logsInPerNamespace,
} from '@freshet/api';
import { credentialSecretsOf, providerNameOf, BackendLimiter, Quota } from '@freshet/backends';
import { broadcastPause, type Bus, onPause } from '@freshet/bus';
import type { BackendHint, BackendLoad } from '@freshet/queue';
import { type Logger, Recent } from '@freshet/runtime';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { type BackendMetrics, classOf } from './metrics.ts';

/** Longer than any pause. */
const FORGET_AFTER_MS = 2 * HOUR;

interface Entry {
  /** It changes with the backend's spec and credentials, and is the same in every syncer. */
  name: string;
  /** The newest resourceVersion among the backend and its credentials. */
  version: string;
  limiter: BackendLimiter;
}

export interface LimitersOptions {
  bus: Bus;
  log: Logger;
  metrics: BackendMetrics;
  maxConcurrency: number;
}

/** One limiter for each backend, or for each namespace that has its own login to it. A pause that one syncer is asked for holds for all of them. */
export class Limiters {
  readonly #byKey = new Recent<Entry>(FORGET_AFTER_MS);
  /** When each ends, by name. Another syncer may report one for a backend that this one has yet to load. */
  readonly #pauses = new Recent<number>(FORGET_AFTER_MS);
  readonly #byName = new Recent<BackendLimiter>(FORGET_AFTER_MS);
  readonly #quotas = new Recent<Quota>(FORGET_AFTER_MS);

  constructor(private readonly options: LimitersOptions) {
    onPause(options.bus, (name, ms) => {
      this.#pauses.set(name, Math.max(this.#pauses.get(name) ?? 0, performance.now() + ms));
      this.#byName.get(name)?.pause(ms);
    });
  }

  /**
   * One job at a time may load a version that is new to us, and so tell us its limits. It does not wait for the
   * requests that are open to the server which the older version named.
   */
  loadOf({ key, version }: BackendHint): BackendLoad {
    const known = this.#byKey.get(key);
    if (known && compareVersions(version, known.version) <= 0) return known.limiter;
    return { capacity: 1 + (known?.limiter.pending ?? 0), pending: 0 };
  }

  of(backend: Backend, snapshot: Snapshot): BackendLimiter {
    const { namespace } = snapshot.sync.metadata;
    const key = loginKeyOf(backend, namespace);
    const { uid, resourceVersion, generation } = backend.metadata;
    const credentials = credentialSecretsOf(backend, namespace).flatMap(
      (ref) => snapshot.secretFacts(ref)?.resourceVersion ?? [],
    );
    const tenant = logsInPerNamespace(backend) ? [namespace] : [];
    const name = [uid, generation, ...credentials, ...tenant].join('/');
    const version = [resourceVersion, ...credentials].toSorted(compareVersions).at(-1) ?? '';
    const known = this.#byKey.get(key);
    // A sync that read the backend just before a change does not bring the old limiter back.
    if (known && compareVersions(version, known.version) < 0) return known.limiter;
    const limiter = known?.name === name ? known.limiter : this.#create(backend, name);
    this.#byKey.set(key, { name, version, limiter });
    return this.#byName.set(name, limiter);
  }

  #create(backend: Backend, name: string): BackendLimiter {
    const { metadata, spec } = backend;
    const { bus, log, metrics, maxConcurrency } = this.options;
    const wanted = limitsOf(spec);
    const limits = { ...wanted, concurrency: Math.min(wanted.concurrency, maxConcurrency) };
    const limiter = new BackendLimiter(limits, {
      quota: logsInPerNamespace(backend) ? this.#sharedQuota(backend, limits) : undefined,
      onRequest: (status) =>
        metrics.requests.inc({ provider: providerNameOf(spec), status: classOf(status) }),
      onPause(ms) {
        metrics.pauses.inc();
        log.warn({ backend: keyOf(metadata), ms }, 'a backend has asked for a pause');
        broadcastPause(bus, name, ms);
      },
    });
    limiter.pause((this.#pauses.get(name) ?? 0) - performance.now());
    return limiter;
  }

  #sharedQuota({ metadata: { uid, generation } }: Backend, limits: Limits): Quota {
    const key = `${uid}/${generation}`;
    return this.#quotas.get(key) ?? this.#quotas.set(key, new Quota(limits));
  }
}
