import type { KubeObject, ObjectMeta } from '@freshet/api';
import { hasCode, Informer, type KubeClient, list, type Resource } from '@freshet/kube';
import { Notifier, type Logger, retry } from '@freshet/runtime';
import type { Identity } from './discovery.ts';
import { type State, STATE_ANNOTATION, stateOf } from './state.ts';
import { COSI_GROUP, type Dialect, type Grant } from './versions/grant.ts';
import { v1alpha1 } from './versions/v1alpha1.ts';
import { v1alpha2 } from './versions/v1alpha2.ts';

const ACCESSES = 'bucketaccesses';
const RETRY_CONFLICTS_MS = 10_000;

/** A granted BucketAccess of this driver. */
export interface Access {
  metadata: ObjectMeta;
  grant: Grant;
  state: State;
}

/** The driver's BucketAccesses: caches to find them, and the API server to act on them. */
export class Accesses {
  /** Is notified when any COSI object changes. */
  readonly changed = new Notifier();
  readonly #dialect: Dialect;
  readonly #informers = new Map<string, Informer<KubeObject, KubeObject>>();
  readonly #states = new WeakMap<KubeObject, State>();

  constructor(
    private readonly kube: KubeClient,
    log: Logger,
    private readonly identity: Identity,
    onDeleted: (metadata: ObjectMeta) => void,
  ) {
    this.#dialect = { v1alpha1, v1alpha2 }[identity.version];
    for (const plural of [ACCESSES, ...this.#dialect.related]) {
      const informer = new Informer<KubeObject, KubeObject>(kube, log, {
        resource: this.#resource(plural),
        keep: slim,
        onList: () => this.changed.notify(),
        onChange: (_key, now, before) => {
          this.changed.notify();
          if (plural !== ACCESSES || !before || now?.metadata.uid === before.metadata.uid) return;
          const alive = { ...before, metadata: { ...before.metadata, deletionTimestamp: undefined } };
          if (this.#accessOf(alive)) onDeleted(before.metadata);
        },
      });
      this.#informers.set(plural, informer);
    }
  }

  get listed(): boolean {
    return [...this.#informers.values()].every(({ listed }) => listed);
  }

  get watching(): boolean {
    return [...this.#informers.values()].every(({ watching }) => watching);
  }

  /** Resolves once the caches are full, and keeps them current until the signal aborts. */
  async fill(signal: AbortSignal): Promise<void> {
    for (const informer of this.#informers.values()) void informer.run(signal);
    while (!this.listed) await this.changed.wait(1000);
  }

  cached(): Access[] {
    return [...(this.#informers.get(ACCESSES)?.values() ?? [])].flatMap((each) => this.#accessOf(each) ?? []);
  }

  async current(namespace: string | undefined): Promise<Access[]> {
    const objects: KubeObject[] = [];
    await list(this.kube, { resource: this.#resource(ACCESSES), namespace }, (each) =>
      objects.push(slim(each)),
    );
    return objects.flatMap((each) => this.#accessOf(each) ?? []);
  }

  async read(ref: { namespace?: string; name: string }): Promise<Access | undefined> {
    const object = await this.kube.get(this.#resource(ACCESSES), ref);
    return object && this.#accessOf(object);
  }

  /** A grant that could not be recorded would be repeated, each time perhaps with a new key. */
  checkRecordable(ref: ObjectMeta): Promise<unknown> {
    return this.kube.checkPatchable(this.#resource(ACCESSES), ref);
  }

  /** Changes the state as it is now, since requests and grants write it side by side. */
  async record(ref: ObjectMeta, change: (state: State) => State): Promise<void> {
    const resource = this.#resource(ACCESSES);
    const pauseAfter = (error: unknown): number | undefined => (hasCode(error, 404, 409) ? 0 : undefined);
    await retry({ forMs: RETRY_CONFLICTS_MS, pauseAfter }, async () => {
      const { metadata } = (await this.kube.get(resource, ref)) ?? {};
      if (metadata?.uid !== ref.uid || metadata.deletionTimestamp) return;
      const text = JSON.stringify(change(stateOf(metadata)));
      if (text === metadata.annotations?.[STATE_ANNOTATION]) return;
      await this.kube.patch(resource, ref, {
        metadata: { resourceVersion: metadata.resourceVersion, annotations: { [STATE_ANNOTATION]: text } },
      });
    });
  }

  #accessOf(object: KubeObject): Access | undefined {
    const grant = this.#dialect.grantOf(object, this.identity.driverName, (plural, key) =>
      this.#informers.get(plural)?.get(key),
    );
    if (!grant) return undefined;
    const state = this.#states.get(object) ?? stateOf(object.metadata);
    this.#states.set(object, state);
    return { metadata: object.metadata, grant, state };
  }

  #resource(plural: string): Resource {
    return { apiVersion: `${COSI_GROUP}/${this.identity.version}`, plural };
  }
}

function slim(object: KubeObject): KubeObject {
  const annotations = Object.entries(object.metadata.annotations ?? {}).filter(([name]) =>
    /^(freshet\.dev|objectstorage\.k8s?\.io)\//.test(name),
  );
  const metadata = {
    ...object.metadata,
    managedFields: undefined,
    annotations: Object.fromEntries(annotations),
  };
  return { ...object, metadata };
}
