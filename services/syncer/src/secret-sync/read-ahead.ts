import {
  compareVersions,
  HOUR,
  keyOf,
  type KubeObject,
  type ObjectRef,
  type SecretSync,
  sourceSecretsOf,
  targetOf,
} from '@freshet/api';
import type { Work } from '@freshet/bus';
import { type Get, SECRETS } from '@freshet/kube';
import { Recent } from '@freshet/runtime';
import { type ClusterReader, Snapshot } from './snapshot.ts';

/** A wasted read counts against its job's memory like any other. */
const MAX_DATA_LENGTH = 64 * 1024;

/**
 * An object names its target, sources and backends, so they could be read only after it. This begins those reads
 * beside that of the object, going by its spec as it last was. If the spec has changed, they are wasted.
 */
export class ReadAhead {
  readonly #lastSeen = new Recent<{ sync: SecretSync; credentials: ObjectRef[] }>(2 * HOUR);

  /** Keeps only the references, since templates can be large. */
  remember(snapshot: Snapshot): void {
    const { metadata, spec } = snapshot.sync;
    if (dataLengthOf(snapshot) > MAX_DATA_LENGTH) return this.#lastSeen.delete(keyOf(metadata));
    const { namespace, name, uid, generation, resourceVersion } = metadata;
    const { kind, name: targetName, templateFrom } = spec.target ?? {};
    const sources = spec.sources.map(({ backend, clusterBackend, secret, configMap }) => ({
      backend,
      clusterBackend,
      secret,
      configMap,
    }));
    const sync = {
      metadata: { namespace, name, uid, generation, resourceVersion },
      spec: { sources, target: { kind, name: targetName, templateFrom } },
    };
    const credentials = snapshot.backends.flatMap((backend) => snapshot.credentialSecrets(backend));
    this.#lastSeen.set(keyOf(metadata), { sync, credentials });
  }

  /** Resolves when the reads have ended, with a function that gives the reader for the object's snapshot. */
  async read({ object, lane }: Work, cluster: ClusterReader): Promise<(sync: SecretSync) => ClusterReader> {
    const { sync: last, credentials = [] } = this.#lastSeen.get(keyOf(object)) ?? {};
    if (!last) return () => cluster;
    const get = memoized(cluster.get);
    const ahead = { ...cluster, get: lane === 'changed' ? withEarlySource(last, get, cluster.get) : get };
    // The snapshot that counts gets the same errors.
    await Promise.allSettled([
      Snapshot.take(ahead, last),
      ...credentials.map((ref) => cluster.getShared(SECRETS, ref)),
    ]);
    // With another spec, a source may have been read before the target, which would break the order of writes.
    return ({ metadata: { uid, generation } }) =>
      uid === last.metadata.uid && generation === last.metadata.generation ? ahead : cluster;
  }
}

function dataLengthOf(snapshot: Snapshot): number {
  return [targetOf(snapshot.sync), ...sourceSecretsOf(snapshot.sync)]
    .flatMap((ref) => Object.values(snapshot.secret(ref)?.data ?? {}))
    .reduce((sum, text) => sum + (text?.length ?? 0), 0);
}

/**
 * A source is read after the target, so that an older value never replaces a newer. One that has changed since the
 * target was written cannot do that, whenever it was read. That is usual in a chain, so if there is just one
 * source, it is read at the same time as the target.
 */
function withEarlySource(sync: SecretSync, get: Get, getAgain: Get): Get {
  const target = targetOf(sync);
  const [source, ...others] = sourceSecretsOf(sync);
  if (source?.kind !== 'Secret' || target.kind !== 'Secret' || others.length > 0) return get;
  const answer = Promise.all([get(SECRETS, source), get(SECRETS, target)]).then(([early, written]) =>
    early && written && compareVersions(early.metadata.resourceVersion, written.metadata.resourceVersion) > 0
      ? early
      : getAgain(SECRETS, source),
  );
  // If the target cannot be read, nobody asks for the source.
  answer.catch(() => {});
  return ((resource, object) =>
    resource.plural === SECRETS.plural && keyOf(object) === keyOf(source)
      ? answer
      : get(resource, object)) as Get;
}

function memoized(get: Get): Get {
  const answers = new Map<string, Promise<KubeObject | undefined>>();
  return ((resource, object) => {
    const key = `${resource.plural} ${keyOf(object)}`;
    if (!answers.has(key)) answers.set(key, get(resource, object));
    return answers.get(key);
  }) as Get;
}
