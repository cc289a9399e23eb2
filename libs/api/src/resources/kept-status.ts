import * as z from 'zod';
import { epochMs } from './fields.ts';

/** Something that is owed and needs no read, and when to try it next. */
export const owed = z.object({ at: epochMs, tries: z.int().min(0) });

/**
 * What requests have asked of kept values, each with the time of the newest by the broker's clock. Times can be
 * united in any order, and a value that is younger than a time has answered it, however often it is delivered.
 */
export const demands = z.object({
  /** Issue every value. */
  all: epochMs.optional(),
  /** The same, and replace the generated ones. */
  rotate: epochMs.optional(),
  /** Issue the values that are known by these ids, which are abbreviated. */
  ids: z.record(z.string(), epochMs).optional(),
});

/** What the status knows of an object's kept values. It holds only times, digests and Freshet's own words. */
export const keptStatus = z.object({
  /** When the newest value of each source was made. */
  made: z.record(z.string(), epochMs),
  /** The same for the values that the target holds. */
  written: z.record(z.string(), epochMs),
  /** A digest of each lease. The tenant can edit the kept Secret, so no other lease is renewed or revoked. */
  leases: z.array(z.string()),
  /** When to revoke each lease that has left the target. Null until the rollouts have finished. */
  revokeAt: z.record(z.string(), epochMs.nullable()).optional(),
  /** The earliest expiry among the values that are not kept. */
  otherExpiry: epochMs.optional(),
  /** When each value was made whose lease is gone, or could not be renewed in time. */
  unrenewable: z.record(z.string(), epochMs).optional(),
  /** A digest of refresh.schedule and its zone, and when they were edited. Their earlier times replace nothing. */
  cron: z.object({ digest: z.string(), since: epochMs }).optional(),
  replaceAt: epochMs.optional(),
  renewal: owed.optional(),
  /** For revocations, and for tidying the kept Secret. */
  cleanup: owed.optional(),
  /** A syncer holds a value in memory that it could not store. */
  isHeld: z.boolean().optional(),
  /** For the Ready message, by what they are about. */
  notes: z.record(z.string(), z.string().optional()).optional(),
});

export type Owed = z.infer<typeof owed>;
export type Demands = z.infer<typeof demands>;
export type KeptStatus = z.infer<typeof keptStatus>;
