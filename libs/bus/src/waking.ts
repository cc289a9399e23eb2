import { createHash } from 'node:crypto';
import { namespaceName, objectName, type Attribution, attribution, RULE_REASONS } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { storedMessage } from './stored.ts';
import { type Queue, STREAMS, WORK_SUBJECT } from './topology.ts';
import { notBefore } from './work.ts';

const wake = z.object({
  rule: objectName,
  namespace: namespaceName.optional(),
  // What the API server asks of every name, whatever the kind.
  name: z.string().regex(/^[^/%\p{Cs}]{1,2048}$/u),
  uid: z.string(),
  /** The version of the Secret whose change is the cause. Without it, the cause is a request. */
  secretVersion: z.string().regex(/^\d+$/).optional(),
  notBefore,
  /** The request that is the cause, and those that it replaced. */
  requests: z.array(attribution).optional(),
});

/** "Wake this object, as this rule says." */
export type Wake = z.infer<typeof wake>;

export const MAX_LOOPS_NAMED = 10;

const ruleReport = z.object({
  rule: objectName,
  generation: z.int().optional(),
  reason: z.enum(RULE_REASONS),
  /** How many objects are woken in a loop, and the keys of the first few. Absent if none is. */
  loops: z
    .object({ count: z.int().min(1), objects: z.array(z.string().max(2200)).max(MAX_LOOPS_NAMED) })
    .optional(),
});

/** How the watch for a rule is going. The watcher writes no status, so a syncer does that for it. */
export type RuleReport = z.infer<typeof ruleReport>;

export const WAKE_QUEUE: Queue = {
  stream: STREAMS.work.name,
  consumer: 'syncer-wake',
  subject: `${WORK_SUBJECT}.wake.>`,
};
export const RULE_QUEUE: Queue = {
  stream: STREAMS.work.name,
  consumer: 'syncer-rule',
  subject: `${WORK_SUBJECT}.rule.>`,
};

/** Resolves with its sequence. */
export function publishWake(bus: Bus, body: Wake, id?: string): Promise<number> {
  return bus.publish(subjectOf(body), body, { id });
}

/** The requests behind the queued wake-up that this one would replace. */
export async function requestsQueuedFor(bus: Bus, body: Wake): Promise<Attribution[] | undefined> {
  const stored = await storedMessage(bus, STREAMS.work.name, { last_by_subj: subjectOf(body) });
  return stored && decode(wake, stored.data)?.requests;
}

function subjectOf({ rule, uid, secretVersion }: Wake): string {
  // The names of some kinds may hold anything, so they stay out of the subject.
  const object = createHash('sha256').update(`${rule}/${uid}`).digest('base64url');
  return `${WORK_SUBJECT}.wake.${secretVersion ? 'changed' : 'requested'}.${object}`;
}

export function publishRuleReport(bus: Bus, body: RuleReport): Promise<number> {
  return bus.publish(`${WORK_SUBJECT}.rule.${body.rule}`, body);
}

export function decodeWake({ data }: Delivery): Wake | undefined {
  return decode(wake, data);
}

export function decodeRuleReport({ data }: Delivery): RuleReport | undefined {
  return decode(ruleReport, data);
}
