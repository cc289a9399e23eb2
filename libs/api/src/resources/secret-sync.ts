import * as z from 'zod';
import { cronSchedule, timeZone } from './cron-fields.ts';
import { delivery } from './delivery.ts';
import {
  cel,
  duration,
  exactlyOneOf,
  interval,
  intOrString,
  namespaceName,
  objectName,
  secretKey,
  secretKeyMap,
} from './fields.ts';
import type { ObjectMeta, ObjectRef } from './objects.ts';
import { password } from './password.ts';
import { WORKLOAD_KINDS } from './pods.ts';
import type { SecretSyncStatus } from './status.ts';

const renameRule = z.object({
  from: z.string().min(1).max(256).describe('A regular expression in RE2 syntax. Every match is replaced.'),
  to: z.string().max(256).describe('The replacement, in which ${1} or ${name} stands for a group.'),
});

const lease = z.object({
  renew: z
    .boolean()
    .optional()
    .describe(
      "Extend the lease at two thirds of its time, until Vault's maximum is near. The data stays the same.",
    ),
  revoke: z
    .boolean()
    .optional()
    .describe('End a lease that has been replaced, or whose source or SecretSync has gone.'),
  revokeAfter: duration(
    'How long a replaced lease lives on after the rollouts of the restarted workloads have finished, or after the write where there are none. Default: 10m.',
  ).optional(),
});

const generate = z.object({
  password: password.describe("A password from the system's random source."),
  rotateEvery: interval('How often to replace it, such as 90d. Default: never.').optional(),
});

const source = z
  .object({
    backend: objectName.optional().describe('Read from this SecretBackend, in the same namespace.'),
    clusterBackend: objectName.optional().describe('Read from this ClusterSecretBackend.'),
    secret: z
      .object({
        name: objectName.describe('The name of the Secret.'),
        namespace: namespaceName
          .optional()
          .describe(
            "Defaults to the SecretSync's. A Secret in another namespace must name this one in its freshet.dev/allow-namespaces annotation.",
          ),
      })
      .optional()
      .describe('Copy from another Secret. It is watched, so a change is passed on at once.'),
    generate: generate.optional().describe('Make a value up, and keep it. Needs as.'),
    key: z
      .string()
      .min(1)
      .max(2048)
      .optional()
      .describe(
        "The backend's own name for the value. For Vault, as typed for `vault kv get`. For AWS, a name or an ARN.",
      ),
    keyPrefix: z
      .string()
      .min(1)
      .max(2048)
      .optional()
      .describe(
        'In place of key: every value under this path, at any depth, each under its own name. For Vault KV, Secrets Manager and Parameter Store.',
      ),
    version: intOrString({
      description: 'Read this version of the value instead of the latest.',
      maxLength: 256,
    }).optional(),
    params: z
      .looseObject({})
      .meta({ 'x-kubernetes-preserve-unknown-fields': true })
      .optional()
      .describe('Vault only: write these parameters to the key and use the answer, as for pki/issue.'),
    lease: lease.optional().describe('Vault only: what to do with the lease of a dynamic secret.'),
    select: secretKeyMap('select', z.string().min(1).max(512))
      .optional()
      .describe(
        'Maps each key of the Secret to a property of the value: a literal name (tls.crt), else a path (a.b[0]). Default: every property, under its own name.',
      ),
    as: secretKey
      .optional()
      .describe('Store the whole value under this one key. A value that is no JSON object needs it.'),
    rename: z
      .array(renameRule)
      .max(16)
      .optional()
      .describe('Rules that are applied in order to each key that this source gives.'),
    decode: z.enum(['base64']).optional().describe('Decode each value of this source before it is stored.'),
    optional: z
      .boolean()
      .optional()
      .describe('Skip this source if it does not exist. Any other error still fails the sync.'),
  })
  .meta(
    cel(
      exactlyOneOf('backend', 'clusterBackend', 'secret', 'generate'),
      [
        'has(self.secret) || has(self.generate) || has(self.key) || has(self.keyPrefix)',
        "a backend source needs key, the backend's name for the value, or keyPrefix",
      ],
      [
        '!has(self.keyPrefix) || !(has(self.key) || has(self.version) || has(self.params))',
        'keyPrefix reads the latest of many values; remove key, version and params',
      ],
      [
        '!has(self.secret) || !(has(self.key) || has(self.keyPrefix) || has(self.version) || has(self.params) || has(self.__as__))',
        'key, keyPrefix, version, params and as are for backend sources; use select to pick keys of a Secret',
      ],
      [
        '!has(self.generate) || (has(self.__as__) && size(self.__as__) <= 240)',
        'generate needs as, the key for the value, of at most 240 characters',
      ],
      [
        '!has(self.generate) || !(has(self.key) || has(self.keyPrefix) || has(self.version) || has(self.params) || has(self.rename) || has(self.decode) || has(self.optional))',
        'generate goes with as alone; remove key, keyPrefix, version, params, rename, decode and optional',
      ],
      ['!has(self.lease) || has(self.key)', 'lease is for a backend source with a key; remove it'],
      ['!(has(self.select) && has(self.__as__))', 'set select or as, not both'],
    ),
  );

const QUALIFIED_KEYS: [string, string] = [
  `self.all(key, key.matches('^([-A-Za-z0-9.]+/)?[-A-Za-z0-9_.]+$'))`,
  "keys take letters, digits, '-', '_' and '.', after an optional prefix such as example.org/",
];

const targetFields = z.object({
  name: objectName.optional().describe("The name of the Secret. Defaults to the SecretSync's."),
  type: z
    .string()
    .min(1)
    .max(253)
    .meta(
      cel([
        `self == 'Opaque' || !(self.lowerAscii() in ['opaque', 'generic', 'tls', 'docker-registry', 'dockerconfigjson', 'basic-auth', 'ssh-auth'])`,
        'write the type in full, such as Opaque, kubernetes.io/tls or kubernetes.io/dockerconfigjson',
      ]),
    )
    .optional()
    .describe(
      "The Secret's type. Defaults to that of a lone Secret source, if the keys which that type requires are kept, and else to Opaque.",
    ),
  mode: z
    .enum(['Own', 'Orphan', 'Merge'])
    .optional()
    .describe(
      "Own, the default: the Secret is deleted with the SecretSync. Orphan: it is left behind. Merge: write only our keys, into someone else's Secret whose freshet.dev/allow-write annotation names this SecretSync.",
    ),
  template: secretKeyMap('template', z.string().max(65_536))
    .optional()
    .describe(
      "Maps each key of the Secret to a Go template, which sees the sources' keys. The Secret then holds only these keys.",
    ),
  keepSourceKeys: z.boolean().optional().describe("With a template, store the sources' keys as well."),
  labels: z
    .record(z.string(), z.string().max(63))
    .meta({
      maxProperties: 64,
      ...cel(QUALIFIED_KEYS, [
        `self.all(key, self[key].matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'))`,
        "label values take letters, digits, '-', '_' and '.', and begin and end with a letter or digit",
      ]),
    })
    .optional()
    .describe('Labels for the Secret. None are copied from the SecretSync or from a source.'),
  annotations: z
    .record(z.string(), z.string())
    .meta({ maxProperties: 64, ...cel(QUALIFIED_KEYS) })
    .optional()
    .describe('Annotations for the Secret. None are copied from the SecretSync or from a source.'),
});

// These would be taken for keys, and replace all of the Secret's data.
const target = targetFields.meta(
  cel([
    `!has(self.template) || !('engineVersion' in self.template || 'mergePolicy' in self.template || ('type' in self.template && self.template['type'].startsWith('kubernetes.io/')))`,
    "template maps the Secret's keys straight to templates; use target.type and target.keepSourceKeys, and no engineVersion",
  ]),
);

const workload = z
  .object({
    apiVersion: z
      .enum(['apps/v1', 'argoproj.io/v1alpha1'])
      .optional()
      .describe('Defaults to the one that the kind has.'),
    kind: z.enum(WORKLOAD_KINDS).describe('The kind of the workload.'),
    name: objectName.describe("Its name, in the SecretSync's namespace."),
  })
  .meta(
    cel([
      `!has(self.apiVersion) || (self.kind == 'Rollout') == (self.apiVersion != 'apps/v1')`,
      'a Rollout is in argoproj.io/v1alpha1, and the other kinds are in apps/v1',
    ]),
  );

export const secretSyncSpec = z
  .object({
    sources: z
      .array(source)
      .min(1)
      .max(64)
      .describe('Where the values come from, in order. A later source wins a key.'),
    target: target.optional().describe('The Secret to write, in the same namespace.'),
    refresh: z
      .object({
        interval: interval(
          'How often to poll: a Go duration, or days as in 7d, of at least 1s. "never" or "0" turns polling off. Defaults to the shortest defaultInterval of the backends. A Secret, a generated value, and an issued value that expires have no default. An interval that is set here also replaces issued values.',
        ).optional(),
        schedule: cronSchedule
          .optional()
          .describe(
            'When to read, as a cron schedule of five fields. It also replaces issued values. With it there is no default interval.',
          ),
        timeZone,
        detectExpiry: z
          .boolean()
          .optional()
          .describe(
            'Whether to read an expiry from a JWT, an EKS token, a certificate or a kubeconfig where none is stated. Default: true.',
          ),
      })
      .meta(cel(['!has(self.timeZone) || has(self.schedule)', 'timeZone needs a schedule']))
      .optional()
      .describe('When to read the sources without being asked.'),
    ids: z
      .array(z.string().min(1).max(2048))
      .max(64)
      .optional()
      .describe('More names by which a producer can requeue this object, such as an account ID.'),
    restart: z
      .array(workload)
      .max(64)
      .optional()
      .describe(
        "Workloads to restart each time that the Secret's data changes, but not when it is first created.",
      ),
    delivery: delivery.optional().describe('How a new value reaches the Pods that use the Secret.'),
    suspend: z.boolean().optional().describe('Stop reading and writing. The Secret stays as it is.'),
  })
  .describe('Which values to keep in which Secret.');

export type Source = z.infer<typeof source>;
export type Workload = z.infer<typeof workload>;
export type SecretSyncSpec = z.infer<typeof secretSyncSpec>;

export interface SecretSync {
  metadata: ObjectMeta & ObjectRef;
  spec: SecretSyncSpec;
  status?: SecretSyncStatus;
}

/** A backend object. Only a ClusterSecretBackend has no namespace. */
export interface BackendRef {
  namespace?: string;
  name: string;
}

export function targetOf({ metadata, spec }: SecretSync): ObjectRef {
  return { namespace: metadata.namespace, name: spec.target?.name ?? metadata.name };
}

export function isMerging({ spec }: SecretSync): boolean {
  return spec.target?.mode === 'Merge';
}

export function backendOf(sync: SecretSync, { backend, clusterBackend }: Source): BackendRef | undefined {
  if (backend) return { namespace: sync.metadata.namespace, name: backend };
  return clusterBackend ? { name: clusterBackend } : undefined;
}

export function secretOf(sync: SecretSync, { secret }: Source): ObjectRef | undefined {
  return secret && { namespace: secret.namespace ?? sync.metadata.namespace, name: secret.name };
}

/** Whether the spec alone shows that values may be kept for the object. For other sources only a read tells. */
export function mayKeepValues({ spec }: SecretSync): boolean {
  return spec.sources.some((entry) => entry.generate ?? entry.lease ?? entry.params);
}

export function backendsOf(sync: SecretSync): BackendRef[] {
  return sync.spec.sources.flatMap((entry) => backendOf(sync, entry) ?? []);
}

export function sourceSecretsOf(sync: SecretSync): ObjectRef[] {
  return sync.spec.sources.flatMap((entry) => secretOf(sync, entry) ?? []);
}

/** Every name by which a requeue's `id` finds the object. */
export function idsOf({ spec, status }: SecretSync): string[] {
  return [...(spec.ids ?? []), ...(status?.ids ?? []), ...spec.sources.flatMap(({ key }) => key ?? [])];
}
