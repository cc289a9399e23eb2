/** What is kept for one SecretSync, and how it is laid out in a Secret. */
import { abbreviate, epochMs, Json, objectName, type Secret, type Source } from '@freshet/api';
import type { Value } from '@freshet/backends';
import * as z from 'zod';

const INDEX_KEY = 'index.json';
const [CURRENT, PREVIOUS] = ['generated.', 'previous.'];

type StoredValue = { json: string } | { base64: string } | { properties: [string, StoredValue][] };

const storedValue: z.ZodType<StoredValue> = z.union([
  z.object({ json: z.string() }),
  z.object({ base64: z.string() }),
  z.object({ properties: z.array(z.tuple([z.string(), z.lazy(() => storedValue)])) }),
]);

const made = z.object({
  /** When the sync that made it began. */
  madeAt: epochMs,
  /** It answers every request up to this time, by the broker's clock. */
  askedAt: epochMs,
  /** A digest of the recipe, or of the backend's address and login. */
  origin: z.string(),
});

const issuer = z.object({ backend: objectName.optional(), clusterBackend: objectName.optional() });

const issued = made.extend({
  issuer,
  value: storedValue,
  receivedAt: epochMs,
  /** The requeue annotation that it answers. */
  token: z.string().optional(),
  /** A digest of the backend's credentials, if it ends with them. */
  credentials: z.string().optional(),
  /** How many values in a row were out of date when they came. */
  backoffs: z.int().min(1),
  expiresAt: epochMs.optional(),
  /** What the value shows, where the backend states none. */
  detectedExpiry: epochMs.optional(),
  refreshAt: epochMs.optional(),
  isFinal: z.boolean().optional(),
  ids: z.array(z.string().max(2048)).max(64).optional(),
  memo: z.string().optional(),
  warning: z.string().optional(),
  lease: z
    .object({
      handle: z.string(),
      isRenewable: z.boolean(),
      endsAt: epochMs,
      loginEndsAt: epochMs.optional(),
    })
    .optional(),
  renewedAt: epochMs.optional(),
  /** Set once its lease can be renewed no more. */
  replaceAt: epochMs.optional(),
  /** Set if its lease is to be revoked. */
  revokeAfterMs: z.number().min(0).optional(),
});

const replacedLease = z.object({
  source: z.string(),
  issuer,
  handle: z.string(),
  endsAt: epochMs,
  revokeAfterMs: z.number().min(0),
});

/** A part that cannot be read counts as empty, and does not take the others along. */
const index = z.object({
  issued: z.record(z.string(), issued).catch({}),
  generated: z.array(made.extend({ as: z.string() })).catch([]),
  replaced: z.array(replacedLease).catch([]),
});

export type Issuer = z.infer<typeof issuer>;
export type Issued = z.infer<typeof issued>;
export type Generated = z.infer<typeof made> & { as: string; value: Buffer; previous?: Buffer };
export type ReplacedLease = z.infer<typeof replacedLease>;

/** The maps are by `idOf` the source. */
export interface KeptValues {
  issued: Map<string, Issued>;
  generated: Map<string, Generated>;
  /** The leases that are still to be revoked. */
  replaced: ReplacedLease[];
}

/** A source's place in the list does not count, nor what is selected of it. */
export function idOf({ generate, as, backend, clusterBackend, key, version, params }: Source): string {
  return generate
    ? idOfGenerated(as)
    : abbreviate([backend, clusterBackend, key, version?.toString() || undefined, params]);
}

function idOfGenerated(as: string | undefined): string {
  return abbreviate([as]);
}

/** What the status holds to vouch for a lease. A lease's ID is random, so the digest gives nothing away. */
export function digestOf({ issuer, handle }: Pick<ReplacedLease, 'issuer' | 'handle'>): string {
  return abbreviate([issuer.backend, issuer.clusterBackend, handle], 22);
}

/** Drops an issued value, and remembers its lease if that is to be revoked. */
export function retire(values: KeptValues, source: string, value = values.issued.get(source)): void {
  if (value === values.issued.get(source)) values.issued.delete(source);
  if (!value?.lease || value.revokeAfterMs === undefined) return;
  const { issuer, lease, revokeAfterMs } = value;
  if (values.replaced.some(({ handle }) => handle === lease.handle)) return;
  values.replaced.push({ source, issuer, handle: lease.handle, endsAt: lease.endsAt, revokeAfterMs });
}

export function valuesIn(data: Secret['data'] = {}): KeptValues {
  const bytesAt = (key: string): Buffer | undefined =>
    data[key] ? Buffer.from(data[key], 'base64') : undefined;
  const json = Json.parse(bytesAt(INDEX_KEY) ?? '');
  const { issued, generated, replaced } = index.parse(
    json?.type === 'object' ? JSON.parse(json.compact) : {},
  );
  return {
    issued: new Map(Object.entries(issued)),
    generated: new Map(
      generated.flatMap((facts) => {
        const [value, previous] = [bytesAt(CURRENT + facts.as), bytesAt(PREVIOUS + facts.as)];
        return value ? [[idOfGenerated(facts.as), { ...facts, value, previous }] as const] : [];
      }),
    ),
    replaced,
  };
}

/** A generated value has a key of its own, so that a person can get at it, and at the one before it. */
export function dataOf({ issued, generated, replaced }: KeptValues): Record<string, string> {
  if (issued.size + generated.size + replaced.length === 0) return {};
  const facts = index.parse({
    issued: Object.fromEntries(issued),
    generated: [...generated.values()],
    replaced,
  });
  const data = { [INDEX_KEY]: Buffer.from(JSON.stringify(facts)).toString('base64') } as Record<
    string,
    string
  >;
  for (const { as, value, previous } of generated.values()) {
    data[CURRENT + as] = value.toString('base64');
    if (previous) data[PREVIOUS + as] = previous.toString('base64');
  }
  return data;
}

export function toStored(value: Value): StoredValue {
  if (Buffer.isBuffer(value)) return { base64: value.toString('base64') };
  if (value instanceof Json) return { json: value.compact };
  return { properties: value.map(([name, member]) => [name, toStored(member)]) };
}

export function fromStored(stored: StoredValue): Value {
  if ('base64' in stored) return Buffer.from(stored.base64, 'base64');
  if ('json' in stored) return Json.parse(stored.json) ?? Buffer.from(stored.json);
  return stored.properties.map(([name, member]) => [name, fromStored(member)] as const);
}
