import * as z from 'zod';
import { namespaceName, objectName } from '../resources/fields.ts';
import { MAX_REQUEUE_DAYS } from './requeue-limit.ts';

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

export const requeueRequest = requeueTarget
  .extend({
    at: z
      .string()
      .optional()
      .describe(
        `When to sync: RFC 3339 with an offset, at most ${MAX_REQUEUE_DAYS} days ahead. Absent or past means now.`,
      ),
    rotate: z.boolean().optional().describe('Also replace generated values, which no other request does.'),
    reason: z.string().optional().describe('Free text, for logs and for consumers of freshet.due.'),
    requestId: z
      .string()
      .optional()
      .describe('Your name for this request, repeated in its events. Freshet makes one up if it is absent.'),
  })
  .describe('Asks for a sync, now or at a time. It has exactly one target.');

/** A request whose time has come, as it appears on freshet.due. */
export const dueRequest = requeueRequest.required({ requestId: true }).extend({
  rotate: z.literal('true').optional().describe('Set if generated values are to be replaced too.'),
});

export type RequeueTarget = z.infer<typeof requeueTarget>;
/** A request in its plain form, in which every field is a string. */
export type RequeueRequest = Partial<DueRequest>;
export type DueRequest = z.infer<typeof dueRequest>;
