import { type Backend, compareVersions, type Surroundings, HOUR, keyOf, limitsOf } from '@freshet/api';
import { credentialSecretsOf, providerNameOf, Throttle } from '@freshet/backends';
import type { Gossip } from '@freshet/bus';
import { type Logger, Recent } from '@freshet/runtime';
import { Gate } from './gate.ts';
import { type AdmissionMetrics, classOf } from './metrics.ts';

/** Longer than any pause. */
const FORGET_AFTER_MS = 2 * HOUR;

/** One gate for each backend. A pause that one syncer is asked for holds for all of them. */
export class Gates {
  readonly #byUid = new Recent<{ gate: Gate; version: string }>(FORGET_AFTER_MS);
  /** When each ends. Another syncer may report one for a backend that this one has yet to meet. */
  readonly #pauses = new Recent<number>(FORGET_AFTER_MS);

  constructor(
    private readonly maxConcurrency: number,
    private readonly gossip: Gossip,
    private readonly log: Logger,
    private readonly metrics: AdmissionMetrics,
  ) {
    gossip.listen((rumour) => {
      if (rumour.what === 'pause') this.#onPause(rumour.backend, rumour.ms);
    });
  }

  of(backend: Backend, around: Surroundings): Gate {
    const { uid, resourceVersion, generation } = backend.metadata;
    const credentials = credentialSecretsOf(backend).flatMap(
      (ref) => around.secretFacts(ref)?.resourceVersion ?? [],
    );
    const name = [uid, generation, ...credentials].join('/');
    const version = [resourceVersion, ...credentials].toSorted(compareVersions).at(-1) ?? '';
    const known = this.#byUid.get(uid);
    // A sync that read the backend just before a change does not bring the old gate back.
    if (known && (known.gate.name === name || compareVersions(version, known.version) < 0)) return known.gate;
    known?.gate.retire();
    return this.#byUid.set(uid, { gate: this.#open(backend, name), version }).gate;
  }

  /** Undefined unless that is the version which this syncer has. */
  named(name: string): Gate | undefined {
    const gate = this.#byUid.get(name.split('/')[0] ?? '')?.gate;
    return gate?.name === name ? gate : undefined;
  }

  #open({ metadata, spec }: Backend, name: string): Gate {
    const given = limitsOf(spec);
    const limits = { ...given, concurrency: Math.min(given.concurrency, this.maxConcurrency) };
    const provider = providerNameOf(spec);
    const onPause = (ms: number): void => {
      this.metrics.pauses.inc();
      this.log.warn({ backend: keyOf(metadata), ms }, 'a backend has asked for a pause');
      this.gossip.spread({ what: 'pause', backend: name, ms });
    };
    const throttle = new Throttle(limits, onPause, (status) =>
      this.metrics.requests.inc({ provider, status: classOf(status) }),
    );
    throttle.pause((this.#pauses.get(name) ?? 0) - performance.now());
    return new Gate(name, limits, throttle);
  }

  #onPause(name: string, ms: number): void {
    this.#pauses.set(name, Math.max(this.#pauses.get(name) ?? 0, performance.now() + ms));
    this.named(name)?.throttle.pause(ms);
  }
}
