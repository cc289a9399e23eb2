import {
  API_VERSION,
  type Backend,
  type ClusterSecretSync,
  type KubeObject,
  type Pod,
  type RequeueRule,
  type Secret,
  type SecretSync,
} from '@freshet/api';

/** A kind of object as the API server routes it, and the type of its objects. */
export interface Resource<T extends KubeObject = KubeObject> {
  apiVersion: string;
  plural: string;
  /** Default: true. */
  namespaced?: boolean;
  /** For a kind that Freshet handles in another's shape. It applies to single objects, and not to lists or watches. */
  conversion?: { fromStored(object: KubeObject): T; toStored(body: object): object };
  /** Never set: it only carries T. */
  readonly objectType?: T;
}

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export const SECRETS: Resource<Secret> = { apiVersion: 'v1', plural: 'secrets' };
export const PODS: Resource<Pod> = { apiVersion: 'v1', plural: 'pods' };
export const NAMESPACES: Resource = { apiVersion: 'v1', plural: 'namespaces', namespaced: false };
export const SERVICE_ACCOUNTS: Resource = { apiVersion: 'v1', plural: 'serviceaccounts' };
export const EVENTS: Resource = { apiVersion: 'v1', plural: 'events' };
export const LEASES: Resource<Lease> = { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' };
export const SECRET_SYNCS: Resource<SecretSync> = { apiVersion: API_VERSION, plural: 'secretsyncs' };
export const CLUSTER_SECRET_SYNCS: Resource<ClusterSecretSync> = {
  apiVersion: API_VERSION,
  plural: 'clustersecretsyncs',
  namespaced: false,
};
export const SECRET_BACKENDS: Resource<Backend> = { apiVersion: API_VERSION, plural: 'secretbackends' };
export const CLUSTER_SECRET_BACKENDS: Resource<Backend> = {
  apiVersion: API_VERSION,
  plural: 'clustersecretbackends',
  namespaced: false,
};

export const REQUEUE_RULES: Resource<RequeueRule> = {
  apiVersion: API_VERSION,
  plural: 'requeuerules',
  namespaced: false,
};

export function apiRootOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

export interface Location {
  namespace?: string;
  name?: string;
}

export function pathOf({ apiVersion, plural }: Resource, { namespace, name }: Location = {}): string {
  const scope = namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${apiRootOf(apiVersion)}${scope}/${plural}${name === undefined ? '' : `/${segment(name)}`}`;
}

// Encoding leaves these three as they are, and each would address something other than an object.
function segment(name: string): string {
  return ['', '.', '..'].includes(name) ? `%20${name}` : encodeURIComponent(name);
}

export function backendResourceOf({ namespace }: { namespace?: string }): Resource<Backend> {
  return namespace ? SECRET_BACKENDS : CLUSTER_SECRET_BACKENDS;
}
