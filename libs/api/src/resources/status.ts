import * as z from 'zod';
import { LATEST_TIME } from '../text/time.ts';
import { epochMs, objectKey, objectName, timestamp } from './fields.ts';
import { demands, keptStatus, owed } from './kept-status.ts';
import { DATA_KINDS } from './objects.ts';
import { pendingRequest, position } from './pending-requests.ts';

export const FAILURE_REASONS = [
  'BackendNotFound',
  'SourceNotFound',
  'Denied',
  'Forbidden',
  'BackendUnavailable',
  'InvalidData',
  'TemplateError',
  'TargetConflict',
  'TooLarge',
  'Cycle',
] as const;

export type FailureReason = (typeof FAILURE_REASONS)[number];
/** The reasons with which Ready is True. */
export const READY_REASONS = ['Synced', 'SecretDeleted'] as const;

export function isReadyReason(reason: string | undefined): boolean {
  return READY_REASONS.some((ready) => ready === reason);
}

export type Reason = (typeof READY_REASONS)[number] | 'Suspended' | 'Expired' | FailureReason;

/** What a condition says. */
export interface Verdict<R extends string = string> {
  reason: R;
  message: string;
}

const condition = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string(),
  message: z.string().describe('What happened, and what to do about it.'),
  observedGeneration: z.int().optional().describe('The generation that this condition is about.'),
  lastTransitionTime: timestamp.optional().describe('When the status of this condition last changed.'),
});

/** Takes the descriptions of a kind's own types and reasons. */
export function conditionList(types: string, reasons: string): z.ZodOptional<z.ZodArray<typeof condition>> {
  return z
    .array(condition.extend({ type: z.string().describe(types), reason: z.string().describe(reasons) }))
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
    .optional();
}

export const internalField = z
  .object({})
  // Atomic, or the API server would track a manager for each of its fields, at every write.
  .meta({ 'x-kubernetes-preserve-unknown-fields': true, 'x-kubernetes-map-type': 'atomic' })
  .optional()
  .describe("Freshet's own bookkeeping. Its shape may change in any release.");

/** Flux takes an object without this field for healthy, so the API server fills it in until Freshet does. */
export const observedGenerationField = z
  .int()
  .meta({ default: -1 })
  .optional()
  .describe('The generation that was last acted on.');

export const secretSyncStatus = z
  .object({
    observedGeneration: observedGenerationField,
    lastSync: timestamp.optional().describe('When the last successful read began.'),
    lastChange: timestamp.optional().describe("When the Secret's data last changed."),
    nextSync: timestamp
      .optional()
      .describe(
        'When the object is next due: for a read, for the renewal or revocation of a lease, for a restart, or to be reported as expired. Absent when nothing is scheduled.',
      ),
    expiresAt: timestamp.optional().describe('The earliest expiry among the values, if one is known.'),
    ids: z.array(z.string()).optional().describe('Names reported by the backend. A requeue can use them.'),
    sources: z
      .array(
        z.object({
          key: z.string().describe("The source's key."),
          version: z.string().optional().describe("The backend's own version of the value, if it has one."),
        }),
      )
      .optional()
      .describe('What the Secret was last written from, for each source that has a key.'),
    lastHandledRequeue: z
      .string()
      .optional()
      .describe('The last freshet.dev/requeue annotation that was acted on.'),
    conditions: conditionList(
      'Ready; Expired, where an expiry is known; or Restarted, once a restart was due or cannot work.',
      `A stable word. For Ready: ${READY_REASONS.join(', ')}, Suspended, Expired, ${FAILURE_REASONS.join(', ')}.`,
    ).describe('The result of the last sync.'),
    internal: internalField,
  })
  .describe('What Freshet last did, and when it will read next.');

export type Condition = z.infer<typeof condition>;
export type SecretSyncStatus = Omit<z.infer<typeof secretSyncStatus>, 'internal'> & { internal?: unknown };

/** It is written into Secrets and workloads. */
const revision = z.string().regex(/^[\w-]{1,64}$/);

export function isRevision(text: string | undefined): boolean {
  return revision.safeParse(text).success;
}

const inputVersions = z.object({
  backends: z.string(),
  /** The parts of `backends` that can be a reason to read: addresses and logins, the namespace's grants, and limits. */
  settings: z.string().optional(),
  grants: z.string().optional(),
  limits: z.string().optional(),
  secrets: z.string(),
  /** The same for sources with `watch: false`. Kept only after a failure, which a change in them may end. */
  unwatched: z.string().optional(),
  target: z.string(),
  /** Kept only after a failure, or for a lease that ends with them. Otherwise new credentials are no reason to read. */
  credentials: z.string().optional(),
  /** Kept only after a TargetConflict, which a change in who holds the target may have resolved. */
  obstacle: z.string().optional(),
  /** The cycle of SecretSyncs that this one is part of, starting with itself. Stored statuses fix the name. */
  ring: z.array(objectKey).optional(),
});

/** The identity of a work message. `fired` is the same for the message on freshet.due that led to it. */
export const workId = position.extend({ fired: position.optional() });

/** Without a kind it is a Secret. */
const recordedTarget = z.object({ kind: z.enum(DATA_KINDS).optional(), name: objectName });
const formerTarget = recordedTarget.extend({ merged: z.boolean() });

const bookkeeping = z.object({
  /** When the last attempt began, successful or not. */
  attempt: epochMs.optional(),
  /** The next sync, leaving the requeue-at annotation aside. */
  planned: epochMs.optional(),
  /** The same, leaving the interval and the kept values aside too. */
  deadline: epochMs.optional(),
  /** The plan is the first release's, which did not record what it was made from. It stands until the next attempt. */
  isPlanFixed: z.boolean().optional(),
  /** How many attempts in a row have had to back off. */
  backoffs: z.int().min(0).optional(),
  /** How many syncs in a row have repaired drift, each soon after the last. */
  repairs: z.int().min(0).optional(),
  /** The inputs as the last attempt found them, and the target as it left it. */
  seen: inputVersions.optional(),
  /** The requeue-at annotation that nextSync accounts for. */
  requeueAt: z.string().optional(),
  /** The last request that got its read. */
  served: workId.optional(),
  /** The last write whose consequences were all carried out. */
  written: recordedTarget
    .extend({
      revision,
      mergedKeys: z.array(z.string()).optional(),
      isDeleted: z.boolean().optional(),
    })
    .optional(),
  /** A restart that failed or waits for its window, and when to try it. From `deadline` on it ignores the window. */
  owedRestart: owed.extend({ revision, deadline: z.int().optional() }).optional(),
  /** When to look again at workloads that have a problem. `missed` is the restart that one was not found for. */
  workloadCheck: owed.extend({ missed: revision.optional() }).optional(),
  /** Set while a backend suspends the object. */
  suspension: z
    .object({
      by: z.string(),
      /** What Ready says again when it is lifted. Absent once a read is owed. */
      ready: z.object({ reason: z.enum([...READY_REASONS, 'Expired']), message: z.string() }).optional(),
    })
    .optional(),
  /** Former targets that could not be cleared, and when to try them again. */
  owedClearing: owed.extend({ targets: z.array(formerTarget) }).optional(),
  /** What backends asked to be told at their next read. Never a value. */
  memos: z.record(z.string(), z.string()).optional(),
  /** Set by a read that reported a new id: requests since this time, by the broker's clock, could not know it. */
  idsSince: epochMs.optional(),
  /** Only for an object with issued or generated values. */
  kept: keptStatus.optional(),
  /** Those of requests whose sync failed, or that came while the object was suspended. */
  demands: demands.optional(),
  /** The requests that a later sync will answer: those, and any whose read gave less than they expect. */
  requests: z.array(pendingRequest).optional(),
});

export type InputVersions = z.infer<typeof inputVersions>;
export type FormerTarget = z.infer<typeof formerTarget>;
export type WorkId = z.infer<typeof workId>;
export type Bookkeeping = z.infer<typeof bookkeeping>;

/** One decision asks for it a dozen times. Nothing changes a status in place. */
const checked = new WeakMap<object, Bookkeeping>();

/** Bookkeeping that cannot be read counts as none, which costs one sync and repairs it. */
export function bookkeepingOf(status: SecretSyncStatus | undefined): Bookkeeping {
  const internal = status?.internal;
  if (typeof internal !== 'object' || internal === null) return {};
  const book = checked.get(internal) ?? bookkeeping.safeParse(internal).data ?? {};
  checked.set(internal, book).set(book, book);
  return book;
}

/** Marks bookkeeping that this process has just made as valid, so that `bookkeepingOf` does not parse it. */
export function ownBookkeeping(book: Bookkeeping): Bookkeeping {
  checked.set(book, book);
  return book;
}

export function conditionOf(
  status: SecretSyncStatus | undefined,
  type: 'Ready' | 'Expired' | 'Restarted' | 'Looping',
): Condition | undefined {
  return status?.conditions?.find((candidate) => candidate.type === type);
}

export function readyOf(status: SecretSyncStatus | undefined): Condition | undefined {
  return conditionOf(status, 'Ready');
}

export function expiryOf(status: SecretSyncStatus | undefined): number | undefined {
  return timeIn(status?.expiresAt);
}

export function isFailing(status: SecretSyncStatus | undefined): boolean {
  return FAILURE_REASONS.some((reason) => reason === readyOf(status)?.reason);
}

/** Whether the last successful sync left no Secret, as target.whenEmpty asks. */
export function isTargetDeleted(status: SecretSyncStatus | undefined): boolean {
  return bookkeepingOf(status).written?.isDeleted ?? readyOf(status)?.reason === 'SecretDeleted';
}

export function isSuspended({
  spec,
  status,
}: {
  spec: { suspend?: boolean };
  status?: SecretSyncStatus;
}): boolean {
  return Boolean(spec.suspend || bookkeepingOf(status).suspension);
}

/** The condition Restarted, if someone has to act on it. */
export function restartProblemOf(status: SecretSyncStatus | undefined): Condition | undefined {
  const restarted = conditionOf(status, 'Restarted');
  return restarted?.status === 'False' && restarted.reason !== 'WaitingForWindow' ? restarted : undefined;
}

export function nextSyncOf(status: SecretSyncStatus | undefined): number | undefined {
  return timeIn(status?.nextSync);
}

// The API server takes times that JavaScript cannot read, and offsets that lead out of the years 0 to 9999.
function timeIn(text = ''): number | undefined {
  const time = Date.parse(text);
  return Number.isNaN(time) ? undefined : Math.min(Math.max(time, 0), LATEST_TIME);
}

/** Why a sync could not be done. The message is for the status: it gives the remedy, and never a value. */
export class SyncFailure extends Error {
  override readonly name = 'SyncFailure';

  constructor(
    readonly reason: FailureReason,
    message: string,
    readonly retryAfterMs?: number,
    /** Trying again soon will not help. */
    readonly needsPerson: boolean = reason !== 'BackendUnavailable',
  ) {
    super(message);
  }
}
