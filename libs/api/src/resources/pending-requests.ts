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

/** What a request with `version` or `expectChange` says that a read should find. */
const expectation = z.object({
  /** The request's target, which may name one of the sources. */
  id: z.string().optional(),
  /** Absent if any change will do. */
  version: z.string().optional(),
  /** When the request was due, by the broker's clock. */
  askedAt: epochMs,
  /** When the first read began that did not find it. */
  unmetSince: epochMs.optional(),
});

/** A request that an object has yet to answer. It travels in work messages, and waits in the status. */
export const pendingRequest = attribution.extend({
  expects: expectation.optional(),
  /** The work message that first carried it, if a later one has replaced that. */
  queuedAs: position.optional(),
});

export type Position = z.infer<typeof position>;
export type Attribution = z.infer<typeof attribution>;
export type Expectation = z.infer<typeof expectation>;
export type PendingRequest = z.infer<typeof pendingRequest>;
