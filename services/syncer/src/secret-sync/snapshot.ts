import {
  type Backend,
  type BackendRef,
  backendsOf,
  dataKeyOf,
  type DataRef,
  findCycle,
  keyOf,
  type Labels,
  locateCredential,
  type ObjectRef,
  refOf,
  type Secret,
  type SecretFacts,
  secretFacts,
  type SecretKeyRef,
  type SecretSync,
  sourceSecretsOf,
  type Surroundings,
  targetOf,
} from '@freshet/api';
import { credentialSecretsOf, suspendingBackendOf } from '@freshet/backends';
import {
  backendResourceOf,
  type Get,
  hasCode,
  NAMESPACES,
  resourceOf,
  type Scope,
  SECRET_SYNCS,
} from '@freshet/kube';

const MAX_CYCLE_LENGTH = 256;

/** The one way in which a SecretSync's reconcile loads the cluster. */
export interface ClusterReader {
  scope: Scope;
  /** Asks the API server. */
  get: Get;
  /** May give what another reconcile has just read. */
  getShared: Get;
}

/** What a reconcile goes by in place of a read of its target. Without facts, the target does not exist. */
export interface AssumedTarget {
  facts?: SecretFacts;
}

/** What one SecretSync depends on, read from the API server at one go. */
export class Snapshot implements Surroundings {
  /** The ConfigMaps that the syncer has no right to read. An install may do without that. */
  readonly refused: DataRef[] = [];
  readonly #backends = new Map<string, Backend | undefined>();
  readonly #secrets = new Map<string, Secret | undefined>();
  #labels: Labels | undefined;
  #cycleCandidates: SecretSync[] = [];

  private constructor(
    readonly sync: SecretSync,
    readonly scope: Scope,
    /** If this is set, the target is read only where it is also a credential. */
    private readonly assumed?: AssumedTarget,
  ) {}

  static async take(
    { scope, get, getShared }: ClusterReader,
    sync: SecretSync,
    { cycleCandidates = [], assumed }: { cycleCandidates?: readonly string[]; assumed?: AssumedTarget } = {},
  ): Promise<Snapshot> {
    const snapshot = new Snapshot(sync, scope, assumed);
    await Promise.all([
      snapshot.#readTargetThenSources(get),
      snapshot.#readBackends(getShared),
      snapshot.#readCycleCandidates(get, cycleCandidates),
    ]);
    return snapshot;
  }

  /** For a ClusterSecretSync, which reads its targets itself. */
  static async ofSources(
    { scope, get }: Omit<ClusterReader, 'getShared'>,
    sync: SecretSync,
  ): Promise<Snapshot> {
    const snapshot = new Snapshot(sync, scope);
    await snapshot.#readSources(get);
    return snapshot;
  }

  get target(): Secret | undefined {
    return this.secret(targetOf(this.sync));
  }

  /** Those that exist. */
  get backends(): Backend[] {
    return [...this.#backends.values()].filter((backend) => backend !== undefined);
  }

  secret(ref: DataRef): Secret | undefined {
    return this.#secrets.get(dataKeyOf(ref));
  }

  credentialSecrets(backend: Backend): ObjectRef[] {
    return credentialSecretsOf(backend, this.sync.metadata.namespace);
  }

  suspendedBy(): string | undefined {
    return suspendingBackendOf(this.sync, this);
  }

  /** In base64. */
  credential(backend: Backend, ref: SecretKeyRef): string | undefined {
    const data = this.secret(locateCredential(backend, ref, this.sync.metadata.namespace))?.data ?? {};
    return Object.hasOwn(data, ref.key) ? (data[ref.key] ?? '') : undefined;
  }

  secretFacts(ref: DataRef): SecretFacts | undefined {
    const secret = this.secret(ref);
    if (secret) return secretFacts(secret.metadata);
    return this.assumed && dataKeyOf(ref) === dataKeyOf(targetOf(this.sync)) ? this.assumed.facts : undefined;
  }

  backend(ref: BackendRef): Backend | undefined {
    return this.#backends.get(keyOf(ref));
  }

  namespaceLabels(): Labels | undefined {
    return this.#labels;
  }

  cycle(): string[] | undefined {
    const writers = [this.sync, ...this.#cycleCandidates];
    return findCycle(this.sync, (secret) =>
      writers.filter((writer) => dataKeyOf(targetOf(writer)) === dataKeyOf(secret)),
    );
  }

  // The write is conditional on this version of the target. Since it is older than every read of a source,
  // the write fails if anyone who read later has written in between.
  async #readTargetThenSources(get: Get): Promise<void> {
    if (!this.assumed) await this.#read(get, targetOf(this.sync));
    await this.#readSources(get);
  }

  async #readSources(get: Get): Promise<void> {
    const target = targetOf(this.sync);
    await Promise.all(
      distinct(sourceSecretsOf(this.sync), dataKeyOf)
        .filter((ref) => dataKeyOf(ref) !== dataKeyOf(target))
        .map((ref) => this.#read(get, ref)),
    );
  }

  async #read(get: Get, ref: DataRef): Promise<void> {
    try {
      this.#secrets.set(dataKeyOf(ref), await get(resourceOf(ref), ref));
    } catch (error) {
      if (ref.kind !== 'ConfigMap' || !hasCode(error, 403)) throw error;
      this.refused.push(ref);
    }
  }

  async #readBackends(get: Get): Promise<void> {
    await Promise.all(
      distinct(backendsOf(this.sync)).map(async (ref) => {
        const backend = await get(backendResourceOf(ref), ref);
        this.#backends.set(keyOf(ref), backend);
      }),
    );
    const { backends } = this;
    const ownReads = new Set(sourceSecretsOf(this.sync).map(dataKeyOf));
    if (!this.assumed) ownReads.add(dataKeyOf(targetOf(this.sync)));
    const credentials = distinct(backends.flatMap((backend) => this.credentialSecrets(backend))).filter(
      (ref) => !ownReads.has(dataKeyOf(ref)),
    );
    await Promise.all(credentials.map((ref) => this.#read(get, ref)));

    if (backends.some(({ spec }) => spec.allow?.some((rule) => rule.namespaceSelector))) {
      this.#labels = (await get(NAMESPACES, { name: this.sync.metadata.namespace }))?.metadata.labels;
    }
  }

  async #readCycleCandidates(get: Get, keys: readonly string[]): Promise<void> {
    const others = keys.slice(0, MAX_CYCLE_LENGTH).filter((key) => key !== keyOf(this.sync.metadata));
    const found = await Promise.all(others.map((key) => get(SECRET_SYNCS, refOf(key))));
    this.#cycleCandidates = found.filter((sync) => sync !== undefined);
  }
}

function distinct<Ref extends BackendRef>(refs: readonly Ref[], key: (ref: Ref) => string = keyOf): Ref[] {
  return [...new Map(refs.map((ref) => [key(ref), ref])).values()];
}
