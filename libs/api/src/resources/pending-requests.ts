import * as z from 'zod';
import { epochMs } from './fields.ts';

/** The identity of a message in a stream: its sequence, and when it was stored by the broker's clock. */
export const position = z.object({ seq: z.int(), time: epochMs });

/** Which request it was, why it was made and by whom. */
export const attribution = z.object({
  requestId: z.string().describe('The request.'),
  reason: z.string().optional().describe('Its reason.'),
  requester: z.string().optional().describe('Its requester.'),
});

/** A request that an object has yet to answer. It travels in work messages, and waits in the status. */
export const pendingRequest = attribution.extend({
  /** The work message that first carried it, if a later one has replaced that. */
  queuedAs: position.optional(),
});

export type Position = z.infer<typeof position>;
export type Attribution = z.infer<typeof attribution>;
export type PendingRequest = z.infer<typeof pendingRequest>;
