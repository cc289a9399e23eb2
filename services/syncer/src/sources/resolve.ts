/** Every reference that a SecretSync makes is checked here, and nowhere else. */
import {
  ANNOTATIONS,
  type Backend,
  type BackendRef,
  consents,
  grantedPatterns,
  hasDotSegment,
  keyOf,
  locateCredential,
  type ObjectRef,
  permitsKey,
  quote,
  type Secret,
  type SecretKeyRef,
  type Source,
  SyncFailure,
} from '@freshet/api';
import type { Provider } from '@freshet/backends';
import type { Snapshot } from '../snapshot.ts';

/** Undefined for an optional source that does not exist. */
export function resolveSecret(snapshot: Snapshot, ref: ObjectRef, optional: boolean): Secret | undefined {
  const { namespace } = snapshot.sync.metadata;
  const secret = snapshot.secret(ref);
  if (!secret && optional) return undefined;
  if (ref.namespace === namespace) {
    if (!secret) throw new SyncFailure('SourceNotFound', 'not found; create it, or mark the source optional');
    return secret;
  }
  // Absent and withheld look alike, so that a tenant cannot probe other namespaces.
  if (!consents(secret?.metadata.annotations?.[ANNOTATIONS.allowNamespaces], namespace)) {
    const remedy = `its owner must annotate it with ${ANNOTATIONS.allowNamespaces}: ${namespace}`;
    throw new SyncFailure('Forbidden', `it does not exist, or is not shared with this namespace; ${remedy}`);
  }
  return secret;
}

/** The backend object, if the namespace may use it at all. */
export function resolveBackend(snapshot: Snapshot, ref: BackendRef): Backend {
  const backend = snapshot.backend(ref);
  if (!backend)
    throw new SyncFailure('BackendNotFound', 'the backend does not exist; create it, or correct its name');
  if (patternsFor(snapshot, backend)?.length === 0) throw notAllowed(snapshot);
  return backend;
}

/** The key in its canonical spelling, if the namespace may read it. */
export async function resolveKey(
  snapshot: Snapshot,
  backend: Backend,
  provider: Provider,
  { key = '', params }: Source,
): Promise<string> {
  const { namespace } = snapshot.sync.metadata;
  const patterns = patternsFor(snapshot, backend, params !== undefined);
  if (!patterns) return (await provider.spellingFor(key))(key);
  if (hasDotSegment(key))
    throw new SyncFailure('Forbidden', 'a key may not have . or .. segments; write the path out');

  // A key that no spelling could permit is refused before the backend hears of it.
  const mightBePermitted = provider
    .possibleSpellings(key)
    .some((spelling) => permitsKey(patterns, namespace, spelling, (text) => text.replace(/^\/+|\/+$/g, '')));
  const canonical = mightBePermitted && (await provider.spellingFor(key));
  if (!canonical || !permitsKey(patterns, namespace, key, canonical))
    throw notAllowed(snapshot, params !== undefined);
  return canonical(key);
}

export function resolveCredential(snapshot: Snapshot, backend: Backend, ref: SecretKeyRef): Buffer {
  const location = locateCredential(backend, ref);
  const data = snapshot.secret(location)?.data ?? {};
  if (!Object.hasOwn(data, ref.key)) {
    const missing = `key ${quote(ref.key)} of Secret ${keyOf(location)}`;
    throw new SyncFailure('BackendNotFound', `the backend's credentials are missing; create ${missing}`);
  }
  return Buffer.from(data[ref.key] ?? '', 'base64');
}

/** Undefined for a namespaced backend, which is the tenant's own. */
function patternsFor(snapshot: Snapshot, { metadata, spec }: Backend, toWrite = false): string[] | undefined {
  if (metadata.namespace) return undefined;
  const rules = (spec.allow ?? []).filter(({ write }) => write || !toWrite);
  return grantedPatterns(rules, snapshot.sync.metadata.namespace, snapshot.namespaceLabels());
}

function notAllowed({ sync }: Snapshot, toWrite = false): SyncFailure {
  const problem = `no allow rule ${toWrite ? 'with write: true ' : ''}gives this key to namespace ${sync.metadata.namespace}`;
  return new SyncFailure('Forbidden', `${problem}; ask the backend's owner to add one`);
}
