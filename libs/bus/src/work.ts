import {
  DATA_KINDS,
  type Demands,
  demands,
  isFarAhead,
  namespaceName,
  objectKey,
  objectName,
  type ObjectRef,
  objectRef,
  objectTokens,
  pendingRequest,
  type PendingRequest,
} from '@freshet/api';
import * as z from 'zod';
import type { Bus, PublishOptions } from './bus.ts';
import { decode, type Delivery } from './delivery.ts';
import { storedMessage } from './stored.ts';
import { type Queue, STREAMS, WORK_SUBJECT } from './topology.ts';

const COPIES_SUBJECT = `${WORK_SUBJECT}.copies`;

/**
 * Most urgent first. `changed`: the watcher saw something. `requested`: someone is owed a read. `due`: a
 * timer or the sweep. Only `requested` forces a read; for the others the syncer decides from the status.
 */
export const LANES = ['changed', 'requested', 'due'] as const;
export type Lane = (typeof LANES)[number];

/**
 * A request's time, so that a syncer whose clock is behind the scheduler's does not act early. The time has come,
 * so one that is far ahead is wrong, and is ignored.
 */
export const notBefore = z
  .int()
  .transform((time) => (isFarAhead(time, Date.now()) ? undefined : time))
  .optional();

/** What only the watcher can see of a ClusterSecretSync's copies. The syncer checks each before it acts. */
const copySurvey = z.object({
  /** The copies that are missing or edited. Without `namespaces`, they are too many to list. */
  drifted: z.object({ version: z.string(), namespaces: z.array(namespaceName).optional() }).optional(),
  /** Those that the object has written and no longer wants. */
  strays: z.object({
    version: z.string(),
    refs: z.array(objectRef.extend({ kind: z.enum(DATA_KINDS).optional() })),
  }),
  cycle: z.array(z.string()),
});

export type CopySurvey = z.infer<typeof copySurvey>;

const hints = z.object({
  /** Where to look for a cycle. Only the watcher sees the whole graph; the syncer verifies it. */
  ring: z.array(objectKey).optional(),
  notBefore,
  /** One of many requests in quick succession, so more are likely to follow. */
  burst: z.boolean().optional(),
  /** In the requested lane: what this request, and those that it replaced, ask of kept values. Default: `all`. */
  demands: demands.optional(),
  /** In the requested lane: this request, and those that it replaced. */
  requests: z.array(pendingRequest).optional(),
  /** The request's message on freshet.due, for the status to record. */
  fired: z.object({ seq: z.int(), time: z.int() }).optional(),
  /** When the request was stored, or its time if that is later. Only a metric uses it. */
  dueAt: z.int().optional(),
  /**
   * The distinct backends that the work may read, by `loginKeyOf`. `version` is the newest resourceVersion among the backend object
   * and its credential Secrets, or '0' if there is no such backend. Absent if the sender did not know them.
   */
  backends: z.array(z.object({ key: z.string(), version: z.string() })).optional(),
  /** When the value expires, unless the status already says that it has. */
  expiresAt: z.int().optional(),
  /** In the due lane: half of the value's lifetime or more has passed, so the work is urgent. */
  renewal: z.boolean().optional(),
  /** In the changed lane: only a source has changed, and other objects read it too. */
  sharedSource: z.boolean().optional(),
  /** In the changed lane, for a ClusterSecretSync. */
  survey: copySurvey.optional(),
});

export type WorkHints = z.infer<typeof hints>;

/** Hints on their way through the scheduler, which passes them on unread, so that a new hint needs no new scheduler. */
export const opaqueHints = z.record(z.string(), z.unknown()).optional().catch(undefined);

/** "Look at this object". One whose namespace is empty is a ClusterSecretSync. */
export interface Work extends WorkHints {
  lane: Lane;
  object: ObjectRef;
}

export function workQueue(lane: Lane): Queue {
  return {
    stream: STREAMS.work.name,
    consumer: `syncer-${lane}`,
    subject: `${WORK_SUBJECT}.${lane}.secretsync.>`,
  };
}

/** All lanes of ClusterSecretSyncs. They are few, and a syncer of an earlier release never gets one. */
export const COPIES_QUEUE: Queue = {
  stream: STREAMS.work.name,
  consumer: 'syncer-copies',
  subject: `${COPIES_SUBJECT}.>`,
};

/** Resolves with its sequence. Any read for a later message in the same lane begins after this one was stored. */
export function publishWork(
  bus: Bus,
  { lane, object, ...body }: Work,
  options?: PublishOptions,
): Promise<number> {
  return bus.publish(subjectOf(lane, object), body, options);
}

export function decodeWork(lane: Lane, { subject, data }: Delivery): Work | undefined {
  const object = objectIn(subject, `${WORK_SUBJECT}.${lane}`);
  return object && { ...decode(hints, data), lane, object };
}

export function decodeCopiesWork({ subject, data }: Delivery): Work | undefined {
  const [token, ...parts] = subject.slice(COPIES_SUBJECT.length + 1).split('.');
  const [lane, name] = [LANES.find((known) => known === token), objectName.safeParse(parts.join('.')).data];
  return lane && name ? { ...decode(hints, data), lane, object: { namespace: '', name } } : undefined;
}

/** The object in `<prefix>.<kind>.<namespace>.<name>`. */
export function objectIn(subject: string, prefix: string): ObjectRef | undefined {
  const [, namespace, ...name] = subject.slice(prefix.length + 1).split('.');
  return objectRef.safeParse({ namespace, name: name.join('.') }).data;
}

/** Gives a test of whether work for an object was in a lane, waiting or in hand, at the time of this call. */
export async function queuedWork(bus: Bus): Promise<(lane: Lane, object: ObjectRef) => boolean> {
  const { state } = await bus.manager.streams.info(STREAMS.work.name, { subjects_filter: '>' });
  return (lane, object) => Object.hasOwn(state.subjects ?? {}, subjectOf(lane, object));
}

export interface RequestedWork extends Pick<WorkHints, 'fired'> {
  seq: number;
  demands: Demands;
  requests: PendingRequest[];
}

/** The object's message in the requested lane, waiting or in hand: its sequence, and the requests behind it. */
export async function requestedWork(bus: Bus, object: ObjectRef): Promise<RequestedWork | undefined> {
  const stored = await storedMessage(bus, STREAMS.work.name, {
    last_by_subj: subjectOf('requested', object),
  });
  if (!stored) return undefined;
  const body = decode(hints, stored.data);
  const queuedAs = { seq: stored.seq, time: stored.time.getTime() };
  return {
    seq: stored.seq,
    fired: body?.fired,
    demands: body?.demands ?? { all: queuedAs.time },
    requests: body?.requests?.map((request) => ({ queuedAs, ...request })) ?? [],
  };
}

function subjectOf(lane: Lane, object: ObjectRef): string {
  if (!object.namespace) return `${COPIES_SUBJECT}.${lane}.${object.name}`;
  return `${WORK_SUBJECT}.${lane}.${objectTokens('SecretSync', object)}`;
}
