import { HOUR, keyOf, type KubeObject, type ObjectRef, type SecretSync } from '@freshet/api';
import { type Get, SECRETS } from '@freshet/kube';
import { Recent } from '@freshet/runtime';
import { type ClusterReader, Snapshot } from './snapshot.ts';

/**
 * An object names its target, sources and backends, so they could be read only after it. This begins those reads
 * beside that of the object, going by its spec as it last was. If the spec has changed, they are wasted.
 */
export class ReadAhead {
  readonly #lastSeen = new Recent<{ sync: SecretSync; credentials: ObjectRef[] }>(2 * HOUR);

  /** Keeps only the references, since templates can be large. */
  remember(snapshot: Snapshot): void {
    const { metadata, spec } = snapshot.sync;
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

  /** Gives the reader for the object's snapshot, once the object is known. */
  start(object: ObjectRef, cluster: ClusterReader): (sync: SecretSync) => ClusterReader {
    const { sync: last, credentials = [] } = this.#lastSeen.get(keyOf(object)) ?? {};
    if (!last) return () => cluster;
    const ahead = { ...cluster, get: memoized(cluster.get) };
    // The snapshot that counts gets the same errors.
    void Promise.allSettled([
      Snapshot.take(ahead, last),
      ...credentials.map((ref) => cluster.getShared(SECRETS, ref)),
    ]);
    // With another spec, a source may have been read before the target, which would break the order of writes.
    return ({ metadata: { uid, generation } }) =>
      uid === last.metadata.uid && generation === last.metadata.generation ? ahead : cluster;
  }
}

function memoized(get: Get): Get {
  const answers = new Map<string, Promise<KubeObject | undefined>>();
  return ((resource, object) => {
    const key = `${resource.plural} ${keyOf(object)}`;
    if (!answers.has(key)) answers.set(key, get(resource, object));
    return answers.get(key);
  }) as Get;
}
