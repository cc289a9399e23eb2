export * from './bus.ts';
export * from './consumer.ts';
export { decode, type Delivery, type Disposition, seqInMessageId } from './delivery.ts';
export * from './history.ts';
export * from './locks.ts';
export * from './schedule.ts';
export { type Queue, QUEUES, STREAMS } from './topology.ts';
export * from './timed.ts';
export { decodeWork, type Lane, LANES, publishWork, type Work, workQueue } from './work.ts';
