import {
  API_VERSION,
  parseDuration,
  SECOND,
  secretKey,
  type SecretSyncSpec,
  secretSyncSpec,
} from '@freshet/api';
import { type TypedBackendSpec, clusterSecretBackendSpec, secretBackendSpec } from '@freshet/backends/specs';
import type { Tags } from './metadata.ts';
import type { Report } from './report.ts';

export type Target = NonNullable<SecretSyncSpec['target']>;

type Metadata = Tags & { name: string; namespace?: string };

export type Resource = { apiVersion: string; metadata: Metadata } & (
  | { kind: 'SecretSync'; spec: SecretSyncSpec }
  | { kind: 'SecretBackend' | 'ClusterSecretBackend'; spec: TypedBackendSpec }
);

/** What one object becomes. It is printed only if neither its report nor any that it `needs` has an error. */
export interface Conversion {
  report: Report;
  resources: Resource[];
  needs?: { name: string; report: Report }[];
}

/** In a pattern of `allow`, these would stand for more than themselves. */
export const PATTERN_SYNTAX = /\*|\{namespace\}/;

export function syncResource(metadata: Metadata, spec: SecretSyncSpec): Resource {
  const hasTarget = Object.values(spec.target ?? {}).some((value) => value !== undefined);
  return {
    apiVersion: API_VERSION,
    kind: 'SecretSync',
    metadata,
    spec: { ...spec, target: hasTarget ? spec.target : undefined },
  };
}

export function backendResource(metadata: Metadata, spec: TypedBackendSpec): Resource {
  return { apiVersion: API_VERSION, kind: 'SecretBackend', metadata, spec };
}

export function clusterBackendResource(metadata: Metadata, spec: TypedBackendSpec): Resource {
  return { apiVersion: API_VERSION, kind: 'ClusterSecretBackend', metadata, spec };
}

const SCHEMAS = {
  SecretSync: secretSyncSpec,
  SecretBackend: secretBackendSpec,
  ClusterSecretBackend: clusterSecretBackendSpec,
};

const LABEL_VALUE = /^(?:[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?)?$/;
const TAG_NAME = /^(?:[-A-Za-z0-9.]+\/)?[-\w.]+$/;
const SHORT_TYPE = /^(?:opaque|generic|tls|docker-registry|dockerconfigjson|basic-auth|ssh-auth)$/i;
const TOKEN_TYPE = /^(?:kubernetes\.io\/service-account-token|bootstrap\.kubernetes\.io\/token)$/;

/** Reports what the API server would refuse: by the schema, and by those CEL rules that an input can break. */
export function checkResource(resource: Resource, report: Report): void {
  const refuse = (field: string, problem: string): void => {
    const remedy = 'change the field that it comes from; docs/fields.md has the limits';
    report.add('error', '', `would give a ${resource.kind} whose ${field} ${problem}`, remedy);
  };
  if (resource.metadata.name.length > 253) refuse('name', 'is too long');
  for (const { path, message } of SCHEMAS[resource.kind].safeParse(resource.spec).error?.issues ?? [])
    refuse(['spec', ...path].join('.'), `is refused (${message})`);

  if (resource.kind !== 'SecretSync') {
    const server = resource.spec.vault?.server;
    if (server !== undefined && !(/^https?:\/\/[^/?#@]+(?:[/?#]|$)/.test(server) && URL.canParse(server)))
      refuse('spec.vault.server', 'is not an http:// or https:// URL without a user and password');
    return;
  }
  const {
    sources,
    refresh,
    target: { template = {}, labels = {}, annotations, type = 'Opaque' } = {},
  } = resource.spec;
  const keys = [template, ...sources.map(({ select }) => select ?? {})].flatMap((map) => Object.keys(map));
  if (keys.some((key) => !secretKey.safeParse(key).success))
    refuse('keys', "are not all of letters, digits, '-', '_' and '.'");
  if ('engineVersion' in template || 'mergePolicy' in template || template.type?.startsWith('kubernetes.io/'))
    refuse('spec.target.template', "has a key that is named like a field of ESO's template");
  if (Object.values(labels).some((value) => !LABEL_VALUE.test(value)))
    refuse('spec.target.labels', 'has a value that no label can have');
  for (const [field, tags] of Object.entries({ labels, annotations })) {
    const names = Object.keys(tags ?? {});
    if (names.length > 64 || names.some((name) => !TAG_NAME.test(name)))
      refuse(`spec.target.${field}`, 'has a wrong name, or more than 64');
  }
  if (type !== 'Opaque' && SHORT_TYPE.test(type))
    refuse('spec.target.type', 'is not written in full, as Opaque or kubernetes.io/tls is');
  if (TOKEN_TYPE.test(type)) refuse('spec.target.type', 'is that of a token, which Freshet does not write');
  const interval = parseDuration(String(refresh?.interval ?? 'never'));
  if (interval.ok && interval.value < SECOND) refuse('spec.refresh.interval', 'is less than a second');
}
