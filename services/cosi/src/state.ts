import { GROUP, LATEST_TIME, type ObjectMeta, attribution } from '@freshet/api';
import * as z from 'zod';

/** The status of a BucketAccess is COSI's, and has no room for this. */
export const STATE_ANNOTATION = `${GROUP}/cosi-state`;

const epochMs = z.int().min(0).max(LATEST_TIME);

const noted = z.object({
  /** The identity of its message on freshet.due. */
  key: z.string(),
  /** Present until a grant has been tried for it. */
  owedAt: epochMs.optional(),
  /** Present until a grant has succeeded for it. */
  attribution: attribution.optional(),
});

const schema = z.object({
  /** A manifest that is copied or restored takes its annotations along. */
  uid: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastSync: epochMs.optional(),
  expiresAt: epochMs.optional(),
  /** When the last attempt began, successful or not. */
  attempt: epochMs.optional(),
  /** The next retry, or the grant ahead of an expiry. */
  planned: epochMs.optional(),
  backoffs: z.int().min(0).optional(),
  lastHandledRequeue: z.string().optional(),
  requests: z.array(noted).optional(),
  /** Whether the Secrets, as COSI wrote them, were searched for an expiry. */
  inspected: z.boolean().optional(),
  /** When to search them again, after that has failed. */
  inspection: z.object({ at: epochMs, tries: z.int() }).optional(),
  reportedExpiry: epochMs.optional(),
  rejectedRequeueAt: z.string().optional(),
  /** For each Secret, the random revision of the last write that was reported. */
  reported: z.record(z.string(), z.string()).optional(),
});

export type NotedRequest = z.infer<typeof noted>;
export type State = z.infer<typeof schema>;

/** A state that cannot be read counts as none. */
export function stateOf({ uid, annotations }: ObjectMeta): State {
  const state = annotationAs(schema, annotations?.[STATE_ANNOTATION]);
  return state?.uid === uid ? state : { uid };
}

export function annotationAs<T>(type: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return text === undefined ? undefined : type.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
