/** Who a backend logs in as. In a ClusterSecretBackend, `{namespace}` makes that depend on the reader. */
import { keyOf, type ObjectRef } from '../resources/objects.ts';
import type { Backend, BackendSpec, SecretKeyRef, ServiceAccountRef } from '../resources/secret-backend.ts';

export const READER = '{namespace}';

/** The settings that name an identity, at any depth. */
const IDENTITY_FIELDS = ['namespace', 'role', 'roleId', 'impersonate'];

/** One sync asks a dozen times, and many syncs share one copy of a backend. */
const perNamespace = new WeakMap<BackendSpec, boolean>();

export function logsInPerNamespace({ metadata, spec }: Backend): boolean {
  if (metadata.namespace) return false;
  if (!perNamespace.has(spec)) perNamespace.set(spec, namesReader(spec));
  return perNamespace.get(spec) === true;
}

function namesReader(settings: object): boolean {
  return Object.entries(settings).some(([field, value]: [string, unknown]) =>
    typeof value === 'string'
      ? IDENTITY_FIELDS.includes(field) && value.includes(READER)
      : typeof value === 'object' && value !== null && !Array.isArray(value) && namesReader(value),
  );
}

/** The backend with the identity that serves this namespace. */
export function backendFor(backend: Backend, reader: string): Backend {
  if (!logsInPerNamespace(backend)) return backend;
  const fill = (field: string, value: unknown): unknown =>
    typeof value === 'string' && IDENTITY_FIELDS.includes(field) ? value.replaceAll(READER, reader) : value;
  return { ...backend, spec: JSON.parse(JSON.stringify(backend.spec, fill)) as BackendSpec };
}

/** Readers with the same key share a login, and the pauses that the backend asks of it. */
export function loginKeyOf(backend: Backend, reader: string): string {
  return logsInPerNamespace(backend) ? `${backend.metadata.name}@${reader}` : keyOf(backend.metadata);
}

/** A namespaced backend's references stay in its namespace, whatever they say. */
export function locateCredential(
  backend: Backend,
  ref: SecretKeyRef | ServiceAccountRef,
  reader: string,
): ObjectRef {
  const namespace = backend.metadata.namespace ?? ref.namespace?.replaceAll(READER, reader) ?? '';
  return { namespace, name: ref.name };
}
