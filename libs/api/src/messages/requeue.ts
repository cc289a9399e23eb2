import * as z from 'zod';
import { namespaceName, objectName } from '../resources/fields.ts';
import { DAY } from '../text/duration.ts';
import { Json } from '../text/json.ts';
import { accept, type Parsed, refuse } from '../text/parsed.ts';
import { quote } from '../text/quote.ts';
import { parseSelector } from '../text/selector.ts';
import { formatTime, parseTime } from '../text/time.ts';

export const MAX_REQUEUE_BYTES = 16 * 1024;
export const MAX_REQUEUE_DAYS = 400;

export const requeueTarget = z.object({
  name: objectName.optional().describe('Target: the object of this name. Needs namespace.'),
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
    reason: z.string().optional().describe('Free text, for logs and for consumers of freshet.due.'),
    requestId: z
      .string()
      .optional()
      .describe('Your name for this request, repeated in its events. Freshet makes one up if it is absent.'),
  })
  .describe('Asks for a sync, now or at a time. It has exactly one target.');

/** A request whose time has come, as it appears on freshet.due. */
export const dueRequest = requeueRequest.required({ requestId: true });

export type RequeueTarget = z.infer<typeof requeueTarget>;
export type RequeueRequest = z.infer<typeof requeueRequest>;
export type DueRequest = z.infer<typeof dueRequest>;

const FIELDS = Object.keys(requeueRequest.shape);
const TARGETS = ['name', 'id', 'selector', 'backend', 'clusterBackend'] as const;
const EXAMPLE = '{"id": "account-42"}';

/** Takes a message as any language writes it, and gives its plain form. */
export function parseRequeue(message: Uint8Array, now: number): Parsed<RequeueRequest> {
  if (message.length > MAX_REQUEUE_BYTES) {
    return refuse(`the message has ${message.length} bytes; shorten it to at most ${MAX_REQUEUE_BYTES}`);
  }
  const json = Json.parse(message);
  if (json?.type !== 'object') return refuse(`the message is not one JSON object; write it like ${EXAMPLE}`);

  const fields: Record<string, string> = {};
  for (const [name, value] of json.members) {
    if (!FIELDS.includes(name)) return refuse(`unknown field ${quote(name)}; use ${FIELDS.join(', ')}`);
    if (value.type === 'null' || value.text === '') continue;
    if (name in fields) return refuse(`${name} is given twice; send one message for each`);
    if (value.type !== 'string' && value.type !== 'number') {
      return refuse(`${name} is a JSON ${value.type}; give one string`);
    }
    fields[name] = value.text;
  }
  return checkRequeue(fields, now);
}

export function checkRequeue(request: RequeueRequest, now: number): Parsed<RequeueRequest> {
  const problem = problemWithTarget(request);
  if (problem) return refuse(problem);
  if (request.at === undefined) return accept(request);

  const at = parseTime(request.at);
  if (!at.ok) return refuse(`at: ${at.problem}`);
  if (at.value > now + MAX_REQUEUE_DAYS * DAY) {
    return refuse(`at: ${quote(request.at)} is over ${MAX_REQUEUE_DAYS} days ahead; ask nearer the time`);
  }
  // Go writes a time that was never set as the year 1.
  return accept({ ...request, at: at.value > 0 ? formatTime(at.value) : undefined });
}

function problemWithTarget(request: RequeueRequest): string | undefined {
  const [target, ...others] = TARGETS.filter((field) => request[field] !== undefined);
  if (!target) return `no target, or an empty one; give one of ${TARGETS.join(', ')}`;
  if (others.length > 0) return `several targets (${[target, ...others].join(', ')}); give exactly one`;
  if ((target === 'name' || target === 'backend') && !request.namespace) {
    return `${target} needs a namespace; add "namespace"`;
  }
  const [issue] = requeueTarget.safeParse(request).error?.issues ?? [];
  if (issue) {
    const field = issue.path[0] as keyof RequeueTarget;
    return `${field}: ${quote(request[field] ?? '')} is not a Kubernetes name; use lower-case letters, digits and '-'`;
  }
  const selector = request.selector === undefined ? undefined : parseSelector(request.selector);
  return selector?.ok === false ? `selector: ${selector.problem}` : undefined;
}

/** The requestId of a message that was refused, so that its producer can recognise the rejection. */
export function requestIdIn(message: Uint8Array): string | undefined {
  const id = Json.parse(message)?.get('requestId');
  const usable = (id?.type === 'string' || id?.type === 'number') && id.text.length <= MAX_REQUEUE_BYTES;
  return (usable && id.text) || undefined;
}
