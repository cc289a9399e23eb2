/** What is kept for one SecretSync. */
import { abbreviate, epochMs, objectName, type Source } from '@freshet/api';
import type { Value } from '@freshet/backends';
import * as z from 'zod';

const made = z.object({
  /** When the sync that made it began. */
  madeAt: epochMs,
  /** It answers every request up to this time, by the broker's clock. */
  askedAt: epochMs,
  /** A digest of the recipe, or of the backend's address and login. */
  origin: z.string(),
});

const issuer = z.object({ backend: objectName.optional(), clusterBackend: objectName.optional() });

export const issuedFacts = made.extend({
  issuer,
  receivedAt: epochMs,
  version: z.string().max(256).optional(),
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

export const replacedLease = z.object({
  source: z.string(),
  issuer,
  handle: z.string(),
  endsAt: epochMs,
  revokeAfterMs: z.number().min(0),
});

export const generatedFacts = made.extend({ as: z.string() });

export type Issued = z.infer<typeof issuedFacts> & { value: Value };
export type Generated = z.infer<typeof generatedFacts> & { value: Buffer; previous?: Buffer };
export type ReplacedLease = z.infer<typeof replacedLease>;

/** The maps are by `idOf` the source. */
export interface KeptValues {
  issued: Map<string, Issued>;
  generated: Map<string, Generated>;
  /** The leases that are still to be revoked. */
  replaced: ReplacedLease[];
}

export function noValues(): KeptValues {
  return { issued: new Map(), generated: new Map(), replaced: [] };
}

/** A source's place in the list does not count, nor what is selected of it. */
export function idOf({ generate, as, backend, clusterBackend, key, version, params }: Source): string {
  return generate
    ? idOfGenerated(as)
    : abbreviate([backend, clusterBackend, key, version?.toString() || undefined, params]);
}

export function idOfGenerated(as: string | undefined): string {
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
