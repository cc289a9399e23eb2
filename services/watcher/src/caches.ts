import {
  type Backend,
  type BackendRef,
  consents,
  type DataRef,
  fieldManagerOf,
  keyOf,
  type KubeObject,
  type Labels,
  type NamespaceFacts,
  type ObjectRef,
  READER,
  refOf,
  type SecretFacts,
  secretFacts,
  type SecretSync,
  type Surroundings,
  targetOf,
  usesConfigMaps,
} from '@freshet/api';
import { credentialSecretsOf, suspendingBackendOf } from '@freshet/backends/specs';
import { ABSENT, type VersionQuestion } from '@freshet/bus';
import {
  CLUSTER_SECRET_BACKENDS,
  CLUSTER_SECRET_SYNCS,
  CONFIG_MAPS,
  type InformerOptions,
  type KubeClient,
  NAMESPACES,
  REQUEUE_RULES,
  type Resource,
  ScopedInformer,
  SECRET_BACKENDS,
  SECRET_SYNCS,
  SECRETS,
} from '@freshet/kube';
import type { Logger } from '@freshet/runtime';
import { Catalog } from './catalog.ts';
import { ConfigMapWatch } from './config-maps.ts';
import { ClusterSyncs } from './copies/cluster-syncs.ts';
import type { Metrics } from './metrics.ts';
import { MultiIndex } from './multi-index.ts';
import { Rules } from './rules/rules.ts';
import { slimBackend, slimSync } from './slim.ts';

export interface CacheListener {
  /** A SecretSync came, changed or went. */
  onSync(key: string, now: SecretSync | undefined, before: SecretSync | undefined): void;
  /** The Secret that a SecretSync is to write came, changed or went. */
  onTarget(sync: SecretSync, now: SecretFacts | undefined, before: SecretFacts | undefined): void;
  /** Something else that these SecretSyncs depend on has changed. */
  onAffected(syncs: SecretSync[]): void;
  onNamespace(now: NamespaceFacts | undefined, before: NamespaceFacts | undefined): void;
  /** The SecretSyncs of a namespace, or of all, are known afresh. */
  onSyncsListed(): void;
}

/** The cluster as the watcher knows it. Of Secrets and ConfigMaps it receives only metadata. */
export class Caches implements Surroundings {
  listener: CacheListener | undefined;
  readonly catalog = new Catalog(
    (sync) => this.#mayWrite(sync),
    (ref) => this.backend(ref),
  );
  readonly rules: Rules;
  readonly clusterSyncs: ClusterSyncs;
  /** A Secret whose namespace depends on the reader is filed under its name alone. */
  readonly #backendsByCredential = new MultiIndex<Backend>((backend) =>
    credentialSecretsOf(backend, READER).map((ref) =>
      ref.namespace.includes(READER) ? ref.name : keyOf(ref),
    ),
  );
  readonly #secrets: ScopedInformer<KubeObject, SecretFacts>;
  readonly #configMaps: ConfigMapWatch;
  readonly #backends: ScopedInformer<Backend, Backend>;
  readonly #clusterBackends: ScopedInformer<Backend, Backend>;
  readonly #namespaces: ScopedInformer<KubeObject, NamespaceFacts>;
  /** By their resources' plurals. */
  readonly #informers = new Map<
    string,
    Pick<
      ScopedInformer<KubeObject, unknown>,
      'listed' | 'knows' | 'watching' | 'run' | 'versionOf' | 'hasReached'
    >
  >();

  constructor(
    private readonly kube: KubeClient,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {
    this.rules = new Rules(kube, log);
    this.clusterSyncs = new ClusterSyncs(kube, log, {
      onFailure: () => metrics.watchFailures.inc({ resource: CLUSTER_SECRET_SYNCS.plural }),
      onConfigMapUser: () => this.#configMaps.start(),
    });
    this.#inform({
      resource: REQUEUE_RULES,
      keep: (rule) => rule,
      onChange: (name, now) => this.rules.onRule(name, now),
    });
    this.#inform({
      resource: SECRET_SYNCS,
      keep: slimSync,
      onList: () => this.listener?.onSyncsListed(),
      onChange: (key, now, before) => {
        this.catalog.set(key, now);
        if (now && usesConfigMaps(now)) this.#configMaps.start();
        this.listener?.onSync(key, now, before);
      },
    });
    this.#secrets = this.#inform<KubeObject, SecretFacts>({
      resource: SECRETS,
      metadataOnly: true,
      keep: ({ metadata }) => secretFacts(metadata),
      onChange: (key, now, before) => this.#onSecret(refOf(key), now, before),
    });
    this.#configMaps = new ConfigMapWatch(kube, log, {
      isNeeded: () =>
        this.catalog.all().some(usesConfigMaps) || this.clusterSyncs.usingConfigMaps().length > 0,
      onChange: (ref, now, before) => this.#onData(ref, now, before),
      onList: () => {
        this.listener?.onAffected(this.catalog.all().filter(usesConfigMaps));
        for (const object of this.clusterSyncs.usingConfigMaps())
          this.clusterSyncs.listener?.onSource(object);
      },
      onFailure: () => metrics.watchFailures.inc({ resource: CONFIG_MAPS.plural }),
    });
    const onChange = (key: string, now: Backend | undefined, before: Backend | undefined): void => {
      this.#backendsByCredential.replace(before, now);
      this.listener?.onAffected(this.catalog.usersOf(refOf(key)));
    };
    this.#backends = this.#inform({ resource: SECRET_BACKENDS, keep: slimBackend, onChange });
    this.#clusterBackends = this.#inform({ resource: CLUSTER_SECRET_BACKENDS, keep: slimBackend, onChange });
    this.#namespaces = this.#inform<KubeObject, NamespaceFacts>({
      resource: NAMESPACES,
      metadataOnly: true,
      keep: ({ metadata: { name, labels = {}, deletionTimestamp } }) => ({ name, labels, deletionTimestamp }),
      onChange: (name, now, before) => {
        this.#onNamespace(name);
        this.listener?.onNamespace(now, before);
      },
    });
  }

  run(signal: AbortSignal): void {
    for (const informer of this.#informers.values()) void informer.run(signal);
    this.clusterSyncs.run(signal);
    signal.addEventListener('abort', () => this.#configMaps.stop());
  }

  get full(): boolean {
    return [...this.#informers.values(), this.clusterSyncs].every(({ listed }) => listed);
  }

  get current(): boolean {
    return [...this.#informers.values(), this.clusterSyncs].every(({ watching }) => watching);
  }

  /** False for a namespace whose listing has so far been refused: what the cache lacks there may well exist. */
  knows({ plural }: Pick<Resource, 'plural'>, namespace: string): boolean {
    const informer = plural === CONFIG_MAPS.plural ? this.#configMaps.informer : this.#informers.get(plural);
    return informer?.knows(namespace) === true || this.isDeleted(namespace);
  }

  /** Without the right to list Namespaces, one that was deleted cannot be told from one that is refused. */
  isDeleted(namespace: string): boolean {
    return this.kube.scope.clusterKinds && this.#namespaces.listed && !this.#namespaces.get(namespace);
  }

  /** Only while the watch that would tell of a change is open. */
  versionOf({ plural, key, since }: VersionQuestion): string | undefined {
    const informer = this.#informers.get(plural);
    if (since === undefined) return informer?.watching ? informer.versionOf(key) : undefined;
    return informer?.hasReached(key, since) ? (informer.versionOf(key) ?? ABSENT) : undefined;
  }

  backend(ref: BackendRef): Backend | undefined {
    return (ref.namespace ? this.#backends : this.#clusterBackends).get(keyOf(ref));
  }

  credentialSecrets(backend: Backend, reader: string): ObjectRef[] {
    return credentialSecretsOf(backend, reader);
  }

  suspendedBy(sync: SecretSync): string | undefined {
    return suspendingBackendOf(sync, this);
  }

  secretFacts(ref: DataRef): SecretFacts | undefined {
    return (ref.kind === 'ConfigMap' ? this.#configMaps.informer : this.#secrets)?.get(keyOf(ref));
  }

  namespaceLabels(name: string): Labels | undefined {
    return this.namespace(name)?.labels;
  }

  namespace(name: string): NamespaceFacts | undefined {
    return this.#namespaces.get(name);
  }

  namespaces(): Iterable<NamespaceFacts> {
    return this.#namespaces.values();
  }

  cycle(sync: SecretSync): string[] | undefined {
    return this.catalog.cycle(sync);
  }

  #mayWrite(sync: SecretSync): boolean {
    const target = this.secretFacts(targetOf(sync));
    const { name } = sync.metadata;
    return (
      !target || target.holdings?.[fieldManagerOf(name)] !== undefined || consents(target.allowWrite, name)
    );
  }

  #onSecret(secret: ObjectRef, now: SecretFacts | undefined, before: SecretFacts | undefined): void {
    this.rules.onSecret(now, before);
    this.#onData(secret, now, before);
  }

  #onData(ref: DataRef, now: SecretFacts | undefined, before: SecretFacts | undefined): void {
    this.clusterSyncs.onSecret(ref, now, before);
    const { catalog } = this;
    const loggingIn = ref.kind === 'ConfigMap' ? [] : this.#loggingInWith(ref);
    this.listener?.onAffected([...catalog.readersOf(ref), ...loggingIn]);
    for (const writer of catalog.writersOf(ref)) this.listener?.onTarget(writer, now, before);
  }

  #loggingInWith(secret: ObjectRef): SecretSync[] {
    const key = keyOf(secret);
    const backends = [key, secret.name].flatMap((filed) => this.#backendsByCredential.find(filed));
    return backends.flatMap((backend) =>
      this.catalog
        .usersOf(backend.metadata)
        .filter(({ metadata }) => credentialSecretsOf(backend, metadata.namespace).map(keyOf).includes(key)),
    );
  }

  #onNamespace(name: string): void {
    if (this.kube.scope.namespaces.includes(name) && this.isDeleted(name)) this.listener?.onSyncsListed();
    const selective = [...this.#clusterBackends.values()].filter(({ spec }) =>
      spec.allow?.some((rule) => rule.namespaceSelector),
    );
    const users = selective.flatMap(({ metadata }) => this.catalog.usersOf(metadata));
    this.listener?.onAffected(users.filter(({ metadata }) => metadata.namespace === name));
  }

  #inform<T extends KubeObject, Kept>(options: InformerOptions<T, Kept>): ScopedInformer<T, Kept> {
    const resource = options.resource.plural;
    const informer = new ScopedInformer(this.kube, this.log, {
      ...options,
      onFailure: () => this.metrics.watchFailures.inc({ resource }),
    });
    this.#informers.set(resource, informer);
    return informer;
  }
}
