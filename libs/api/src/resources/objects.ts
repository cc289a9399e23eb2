/** The parts of Kubernetes objects that Freshet reads, and the names that it gives meaning to. */

export const GROUP = 'freshet.dev';
export const API_VERSION = `${GROUP}/v1`;

export const ANNOTATIONS = {
  requeue: `${GROUP}/requeue`,
  requeueAt: `${GROUP}/requeue-at`,
  allowNamespaces: `${GROUP}/allow-namespaces`,
  allowWrite: `${GROUP}/allow-write`,
  copiedBy: `${GROUP}/copied-by`,
  copiedFrom: `${GROUP}/copied-from`,
  expiresAt: `${GROUP}/expires-at`,
  restartedFor: `${GROUP}/restarted-for`,
  refreshedFor: `${GROUP}/refreshed-for`,
  wokenFor: `${GROUP}/woken-for`,
  revision: `${GROUP}/revision`,
  sourcesSeal: `${GROUP}/sources-seal`,
  rewriteSeal: `${GROUP}/rewrite-seal`,
} as const;

/** On a SecretSync with leases to revoke. */
export const REVOKE_FINALIZER = `${GROUP}/revoke-leases`;

const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
export const NAMESPACE_NAME = { pattern: new RegExp(`^${DNS_LABEL}$`), maxLength: 63 };
export const OBJECT_NAME = { pattern: new RegExp(`^${DNS_LABEL}(\\.${DNS_LABEL})*$`), maxLength: 253 };

export interface ObjectRef {
  namespace: string;
  name: string;
}

export const DATA_KINDS = ['Secret', 'ConfigMap'] as const;
export type DataKind = (typeof DATA_KINDS)[number];

/** A Secret or a ConfigMap. Without a kind it is a Secret, as a backend's credentials always are. */
export interface DataRef extends ObjectRef {
  kind?: DataKind;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface FieldSet {
  [field: string]: FieldSet | undefined;
}

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  managedFields?: { manager: string; operation: 'Apply' | 'Update'; time?: string; fieldsV1?: FieldSet }[];
}

export interface KubeObject {
  metadata: ObjectMeta;
}

/** Or a ConfigMap, which libs/kube gives the shape of an Opaque Secret. */
export interface Secret extends KubeObject {
  type: string;
  immutable?: boolean;
  /** In base64. */
  data?: Record<string, string>;
  /** Of a ConfigMap: the keys that are stored in binaryData. */
  binaryKeys?: string[];
}

/** `namespace/name`, or the bare name of a cluster-scoped object. */
export function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Such as `ConfigMap shop/db`, for messages and indexes. A Secret and a ConfigMap may share a name. */
export function dataKeyOf(ref: DataRef): string {
  return `${ref.kind ?? 'Secret'} ${keyOf(ref)}`;
}

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

export function refOf(key: string): ObjectRef {
  const slash = key.indexOf('/');
  return { namespace: key.slice(0, Math.max(slash, 0)), name: key.slice(slash + 1) };
}
