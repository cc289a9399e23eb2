export type { CancelResult } from './cancel.ts';
export { connect, Freshet, type WaitOptions } from './client.ts';
export type { NatsAccess } from './connection.ts';
export type { DueConsumer, DueHandler, DueOptions } from './due.ts';
export { AccessError, InvalidRequestError, NotStoredError } from './errors.ts';
export type { EventOptions, EventStream } from './events.ts';
export type * from './messages.ts';
export type { Receipt, RequeueOptions } from './requeue.ts';
export { type ObjectResult, type Progress, succeeded, type WaitResult } from './wait.ts';
