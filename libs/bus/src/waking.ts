import { createHash } from 'node:crypto';
import { namespaceName, objectName, RULE_REASONS } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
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
  // The names of some kinds may hold anything, so they stay out of the subject.
  const object = createHash('sha256').update(`${body.rule}/${body.uid}`).digest('base64url');
  return bus.publish(`${WORK_SUBJECT}.wake.${body.secretVersion ? 'changed' : 'requested'}.${object}`, body, {
    id,
  });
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
