import {
  DAY,
  DUE_STREAM,
  DUE_SUBJECT,
  EVENTS_STREAM,
  EVENTS_SUBJECT,
  HOUR,
  MINUTE,
  REQUEUE_SUBJECT,
  SECOND,
} from '@freshet/api';
import {
  AckPolicy,
  DiscardPolicy,
  type JetStreamManager,
  nanos,
  type NatsConnection,
  NatsError,
  RetentionPolicy,
  type StreamConfig,
  type StreamInfo,
} from 'nats';

const MiB = 1024 * 1024;

/** How long a message or a lock outlives a holder that has died. A live one renews both. */
export const HOLD_MS = 10 * SECOND;
export const RENEW_EVERY_MS = HOLD_MS / 4;

export const TIMED_SUBJECT = 'freshet.timed';
export const TIMERS_SUBJECT = 'freshet.timers';
export const SCHEDULE_SUBJECT = 'freshet.schedule';
export const WORK_SUBJECT = 'freshet.work';
export const LOCK_BUCKET = 'FRESHET_LOCKS';

/** A full stream refuses a new subject. A subject's newer message still replaces its older. */
const LAST_OF_EACH_SUBJECT = {
  max_msgs_per_subject: 1,
  discard: DiscardPolicy.New,
  max_bytes: 128 * MiB,
  // Messages of any usual size meet this limit first, as in the queue of requests.
  max_msgs: 200_000,
};

/**
 * Nothing here needs a server newer than 2.9. Each stream has a max_bytes, since an account may require one. The
 * server reserves that much storage, and with the locks they come to less than 1 GiB.
 */
export const STREAMS = {
  requeue: {
    name: 'FRESHET_REQUEUE',
    subjects: [REQUEUE_SUBJECT],
    retention: RetentionPolicy.Workqueue,
    discard: DiscardPolicy.New,
    max_bytes: 64 * MiB,
    // Requests of any usual size meet this limit first. Older servers keep to it exactly, and not so to bytes.
    max_msgs: 100_000,
    duplicate_window: nanos(10 * MINUTE),
  },
  timed: {
    name: 'FRESHET_TIMED',
    subjects: [TIMED_SUBJECT],
    retention: RetentionPolicy.Workqueue,
    discard: DiscardPolicy.New,
    max_bytes: 64 * MiB,
    duplicate_window: nanos(HOUR),
  },
  // One record for each timerId, which a conditional write replaces.
  timers: {
    name: 'FRESHET_TIMERS',
    subjects: [`${TIMERS_SUBJECT}.>`],
    retention: RetentionPolicy.Workqueue,
    ...LAST_OF_EACH_SUBJECT,
    max_bytes: 64 * MiB,
    max_msgs: 100_000,
  },
  due: {
    name: DUE_STREAM,
    subjects: [DUE_SUBJECT],
    max_age: nanos(DAY),
    max_bytes: 256 * MiB,
    duplicate_window: nanos(HOUR),
  },
  // Keeps each object's last announcement, and so doubles as the list of objects that existed.
  schedule: { name: 'FRESHET_SCHEDULE', subjects: [`${SCHEDULE_SUBJECT}.>`], ...LAST_OF_EACH_SUBJECT },
  // One message a subject: the broker collapses a burst for one object into its newest message.
  work: {
    name: 'FRESHET_WORK',
    subjects: [`${WORK_SUBJECT}.>`],
    retention: RetentionPolicy.Workqueue,
    ...LAST_OF_EACH_SUBJECT,
    duplicate_window: nanos(10 * MINUTE),
  },
  events: {
    name: EVENTS_STREAM,
    subjects: [`${EVENTS_SUBJECT}.>`],
    max_age: nanos(7 * DAY),
    max_bytes: 256 * MiB,
  },
} satisfies Record<string, Partial<StreamConfig>>;

export interface Queue {
  stream: string;
  consumer: string;
  subject?: string;
}

export const QUEUES = {
  requeue: { stream: STREAMS.requeue.name, consumer: 'scheduler' },
  timed: { stream: STREAMS.timed.name, consumer: 'scheduler' },
  timers: { stream: STREAMS.timers.name, consumer: 'scheduler' },
  schedule: { stream: STREAMS.schedule.name, consumer: 'scheduler' },
  due: { stream: STREAMS.due.name, consumer: 'watcher' },
} satisfies Record<string, Queue>;

/** JetStream's error codes. */
export const API_ERRORS = {
  consumerNotFound: 10_014,
  messageNotFound: 10_037,
  notEnabledForAccount: 10_039,
  streamNotFound: 10_059,
  wrongLastSequence: 10_071,
  wrongLastSequenceInFlight: 10_164,
};

export function isApiError(error: unknown, code: number): boolean {
  return error instanceof NatsError && error.api_error?.err_code === code;
}

/** A conditional write came second. Newer clusters have a code of their own for a first that is not yet stored. */
export function isWrongSequence(error: unknown): boolean {
  return (
    isApiError(error, API_ERRORS.wrongLastSequence) || isApiError(error, API_ERRORS.wrongLastSequenceInFlight)
  );
}

/** Creates what is missing. What exists is left alone, so that an operator's tuning stays. */
export async function ensureStreams(
  connection: NatsConnection,
  manager: JetStreamManager,
  replicas: number,
): Promise<void> {
  for (const stream of Object.values(STREAMS)) {
    const info = await manager.streams.info(stream.name).catch((error: unknown) => {
      if (!isApiError(error, API_ERRORS.streamNotFound)) throw error;
      return manager.streams.add({ ...stream, num_replicas: replicas });
    });
    if (lacksCountLimit(info))
      await manager.streams.update(stream.name, { max_msgs: STREAMS.requeue.max_msgs });
  }
  await connection
    .jetstream()
    .views.kv(LOCK_BUCKET, { history: 1, ttl: HOLD_MS, max_bytes: 16 * MiB, replicas });
}

/** The queue of requests as earlier releases made it, untuned, and so empty that the limit drops nothing. */
function lacksCountLimit({ config, state }: StreamInfo): boolean {
  const { name, max_bytes, max_msgs } = STREAMS.requeue;
  const isUntuned = config.name === name && config.max_bytes === max_bytes && config.max_msgs === -1;
  return isUntuned && state.messages < max_msgs / 2;
}

/** A consumer has as many replicas as its stream. */
export async function ensureConsumer(manager: JetStreamManager, queue: Queue): Promise<void> {
  await manager.consumers.info(queue.stream, queue.consumer).catch((error: unknown) => {
    if (!isApiError(error, API_ERRORS.consumerNotFound)) throw error;
    return manager.consumers.add(queue.stream, {
      durable_name: queue.consumer,
      filter_subject: queue.subject,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(HOLD_MS),
      // A message that was put off keeps its slot, so any limit would let those block the rest.
      max_ack_pending: -1,
    });
  });
}
