import * as z from 'zod';
import { namespaceName, objectName } from '../resources/fields.ts';
import { MAX_REQUEUE_DAYS, MAX_TIMER_ID_LENGTH } from './requeue-limit.ts';

export const requeueTarget = z.object({
  name: objectName
    .optional()
    .describe('Target: the object of this name. Needs namespace, or a kind that is cluster-scoped.'),
  id: z
    .string()
    .optional()
    .describe("Target: every object that has this in spec.ids, in status.ids or as a source's key."),
  selector: z.string().optional().describe("Target: every object whose labels match, in kubectl's syntax."),
  backend: objectName
    .optional()
    .describe('Target: every object that reads from this SecretBackend. Needs namespace.'),
  clusterBackend: objectName
    .optional()
    .describe('Target: every object that reads from this ClusterSecretBackend.'),
  namespace: namespaceName.optional().describe('Match only in this namespace.'),
  kind: z.string().optional().describe('Match only objects of this kind, such as SecretSync.'),
});

/** Which request it is, why it was made and by whom. Events repeat these. */
export const requestOrigin = z.object({
  reason: z.string().optional().describe('Why, in free text. Logs, events and freshet history repeat it.'),
  requester: z
    .string()
    .optional()
    .describe(
      "Who asks. The gateway sets it to the name of the token; over NATS it is the producer's own claim.",
    ),
  requestId: z
    .string()
    .optional()
    .describe('Your name for this request, repeated in its events. Freshet makes one up if it is absent.'),
});

const timerId = z.string().max(MAX_TIMER_ID_LENGTH);

export const requeueRequest = requeueTarget
  .extend({
    at: z
      .string()
      .optional()
      .describe(
        `When to sync: RFC 3339 with an offset, at most ${MAX_REQUEUE_DAYS} days ahead. Absent or past means now.`,
      ),
    rotate: z.boolean().optional().describe('Also replace generated values, which no other request does.'),
    timerId: timerId
      .optional()
      .describe(
        'Your name for the timer. It replaces the pending request that has this timerId and the same namespace, or none.',
      ),
    version: z
      .string()
      .optional()
      .describe(
        'The version that the backend now has. A read that gives an older one is repeated for a while.',
      ),
    expectChange: z
      .boolean()
      .optional()
      .describe(
        'The value has changed, and its version is not known. A read that finds no change is repeated a few times.',
      ),
    ...requestOrigin.shape,
  })
  .describe('Asks for a sync, now or at a time. It has exactly one target.');

export const cancelRequest = z
  .object({
    cancel: timerId.describe('The timerId of the pending request to remove.'),
    namespace: namespaceName.optional().describe('The namespace of that request, if it had one.'),
    ...requestOrigin.shape,
  })
  .describe('Removes a pending request.');

/** A request whose time has come, as it appears on freshet.due. */
export const dueRequest = requeueRequest.required({ requestId: true }).extend({
  rotate: z.literal('true').optional().describe('Set if generated values are to be replaced too.'),
  expectChange: z.literal('true').optional().describe('Set if the value is known to have changed.'),
});

export type RequeueTarget = z.infer<typeof requeueTarget>;
/** A request in its plain form, in which every field is a string. */
export type RequeueRequest = Partial<DueRequest>;
export type CancelRequest = z.infer<typeof cancelRequest>;
/** What travels on freshet.requeue. */
export type RequeueMessage = RequeueRequest | CancelRequest;
export type DueRequest = z.infer<typeof dueRequest>;
