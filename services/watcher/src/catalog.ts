import { isDeepStrictEqual } from 'node:util';
import {
  type Backend,
  backendOf,
  type BackendRef,
  backendsOf,
  bookkeepingOf,
  dataKeyOf,
  type DataRef,
  findCycle,
  idsOf,
  keyOf,
  type RequeueTarget,
  type SecretSync,
  sourceSecretsOf,
  targetOf,
} from '@freshet/api';
import {
  allSpellingsOf,
  matchesBySpelling,
  prefixesAbove,
  prefixesOf,
  stemsIn,
  stemsOf,
} from '@freshet/backends/specs';
import { MultiIndex } from './multi-index.ts';

/** The indexes point to an entry, so a SecretSync whose keys are the same is replaced without touching them. */
interface Entry {
  sync: SecretSync;
}

/** The SecretSyncs, findable by everything that can be a reason to look at one. */
export class Catalog {
  readonly #byKey = new Map<string, Entry>();
  readonly #indexes: MultiIndex<Entry>[] = [];
  readonly #byId = this.#index(idsOf);
  readonly #bySpelling = this.#index(({ spec }) =>
    spec.sources.flatMap(({ key }) => (key ? allSpellingsOf(key) : [])),
  );
  readonly #byPrefix = this.#index(prefixesOf);
  readonly #byStem = this.#index(stemsOf);
  readonly #byBackend = this.#index((sync) => backendsOf(sync).map(keyOf));
  readonly #bySource = this.#index((sync) => sourceSecretsOf(sync).map(dataKeyOf));
  readonly #byTarget = this.#index((sync) => [dataKeyOf(targetOf(sync))]);
  readonly #byCycleMember = this.#index(statedCycleOf);

  constructor(
    private readonly mayWrite: (sync: SecretSync) => boolean,
    private readonly backend: (ref: BackendRef) => Backend | undefined,
  ) {}

  /** Undefined removes it. */
  set(key: string, sync: SecretSync | undefined): void {
    const before = this.#byKey.get(key);
    if (before && sync && isFiledAlike(before.sync, sync)) {
      before.sync = sync;
      return;
    }
    const entry = sync && { sync };
    if (entry) this.#byKey.set(key, entry);
    else this.#byKey.delete(key);
    for (const index of this.#indexes) index.replace(before, entry);
  }

  get(key: string): SecretSync | undefined {
    return this.#byKey.get(key)?.sync;
  }

  all(): SecretSync[] {
    return Array.from(this.#byKey.values(), ({ sync }) => sync);
  }

  usersOf(backend: BackendRef): SecretSync[] {
    return this.#byBackend(keyOf(backend));
  }

  readersOf(secret: DataRef): SecretSync[] {
    return this.#bySource(dataKeyOf(secret));
  }

  writersOf(secret: DataRef): SecretSync[] {
    return this.#byTarget(dataKeyOf(secret));
  }

  /** Those that are not shut out of it. */
  admittedWritersOf(secret: DataRef): SecretSync[] {
    return this.writersOf(secret).filter(this.mayWrite);
  }

  cycle(sync: SecretSync): string[] | undefined {
    // One that is shut out of its target is told of the cycle that it would close, and stops nobody else.
    return findCycle(sync, (secret) =>
      this.writersOf(secret).filter((writer) => writer === sync || this.mayWrite(writer)),
    );
  }

  /** Those that are in a cycle with this one now, or say in their status that they are. */
  cycleNeighboursOf(key: string): SecretSync[] {
    const sync = this.get(key);
    const members = (sync && this.cycle(sync)) ?? [];
    return [...members.flatMap((member) => this.get(member) ?? []), ...this.#byCycleMember(key)];
  }

  /** For every kind of target but a selector. */
  match(target: RequeueTarget): SecretSync[] {
    return this.#candidates(target).filter(
      ({ metadata }) => !target.namespace || metadata.namespace === target.namespace,
    );
  }

  #index(keysOf: (sync: SecretSync) => readonly string[]): (key: string) => SecretSync[] {
    const index = new MultiIndex<Entry>(({ sync }) => keysOf(sync));
    this.#indexes.push(index);
    return (key) => index.find(key).map(({ sync }) => sync);
  }

  #knownAs(id: string): SecretSync[] {
    const spellings = allSpellingsOf(id);
    const bySpelling = spellings.flatMap((spelling) => this.#bySpelling(spelling));
    const byPrefix = prefixesAbove(id).flatMap((prefix) => this.#byPrefix(prefix));
    const byOtherPrefix = spellings
      .flatMap((spelling) => prefixesAbove(`/${spelling}`))
      .flatMap((prefix) => this.#byPrefix(prefix));
    const byStem = stemsIn(id).flatMap((stem) => this.#byStem(stem));
    const respelt = [...new Set([...bySpelling, ...byOtherPrefix, ...byStem])].filter((sync) =>
      this.#readsBySpelling(sync, id),
    );
    return [...new Set([...this.#byId(id), ...byPrefix, ...respelt])];
  }

  #readsBySpelling(sync: SecretSync, id: string): boolean {
    return sync.spec.sources.some((source) => {
      const ref = backendOf(sync, source);
      const spec = ref && this.backend(ref)?.spec;
      return spec !== undefined && matchesBySpelling(id, source, spec, sync.status?.ids ?? []);
    });
  }

  #candidates({ name, namespace, id, backend, clusterBackend }: RequeueTarget): SecretSync[] {
    if (id !== undefined) return this.#knownAs(id);
    if (name !== undefined)
      return [this.get(keyOf({ namespace, name }))].filter((sync) => sync !== undefined);
    if (backend !== undefined) return namespace ? this.usersOf({ namespace, name: backend }) : [];
    return clusterBackend === undefined ? [] : this.usersOf({ name: clusterBackend });
  }
}

function statedCycleOf({ status }: SecretSync): string[] {
  return bookkeepingOf(status).seen?.ring ?? [];
}

function isFiledAlike(a: SecretSync, b: SecretSync): boolean {
  return (
    a.metadata.uid === b.metadata.uid &&
    a.metadata.generation === b.metadata.generation &&
    isDeepStrictEqual(a.status?.ids, b.status?.ids) &&
    isDeepStrictEqual(statedCycleOf(a), statedCycleOf(b))
  );
}
