export { BoundedStream, handledUpTo, StreamFullError } from './bounded-stream.ts';
export * from './bus.ts';
export * from './consumer.ts';
export {
  decode,
  type Delivery,
  type Disposition,
  seqInMessageId,
  sortableMessageId,
  type StoredDelivery,
  storedDelivery,
  timeInMessageId,
} from './delivery.ts';
export * from './deferrals.ts';
export * from './depths.ts';
export * from './due-age.ts';
export * from './fair-consumer.ts';
export * from './pauses.ts';
export * from './pending-requests.ts';
export * from './history.ts';
export * from './locks.ts';
export * from './refused-logins.ts';
export * from './rule-backlog.ts';
export { pingServices, type Presence } from './ping.ts';
export { fits, freeCapacity } from './capacity.ts';
export * from './schedule.ts';
export { storedMessages } from './stored.ts';
export {
  API_ERRORS,
  HOLD_MS,
  isApiError,
  isWrongSequence,
  LOCK_BUCKET,
  type Queue,
  QUEUES,
  STREAMS,
} from './topology.ts';
export * from './timed.ts';
export * from './timer-records.ts';
export * from './versions.ts';
export * from './waking.ts';
export {
  COPIES_QUEUE,
  type CopySurvey,
  decodeCopiesWork,
  decodeWork,
  type Lane,
  LANES,
  opaqueHints,
  publishWork,
  queuedWork,
  type RequestedWork,
  requestedWork,
  type Work,
  type WorkHints,
  workQueue,
} from './work.ts';
