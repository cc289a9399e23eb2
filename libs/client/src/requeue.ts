import { randomUUID } from 'node:crypto';
import {
  AMENDED_HEADER,
  MAX_AMENDED_BYTES,
  MAX_REQUEUE_BYTES,
  parseRequeue,
  REQUESTER_HEADER,
  REQUEUE_SUBJECT,
} from '@freshet/api/wire';
import { headers, type JetStreamClient, type NatsError } from 'nats';
import { InvalidRequestError, isForbidden, isFull, NotStoredError, whatIsForbidden } from './errors.ts';
import type { CancelMessage, CancelRequest, DueRequest, RequeueRequest } from './messages.ts';
import { ATTEMPT_MS, retry } from './retry.ts';

export interface RequeueOptions {
  /**
   * Calls with the same key count as one for ten minutes, so a move or a cancel needs a key of its own.
   * Default: a new one, which covers this call's retries.
   */
  idempotencyKey?: string;
  /** How long to keep trying while NATS is away. Default: 10 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Receipt<Message = DueRequest> {
  /** In plain form, as on freshet.due, and with a requestId. */
  request: Message;
  /** Its place in JetStream. */
  seq: number;
  /** A request with this idempotencyKey was stored before, so this one was not stored again. */
  duplicate: boolean;
}

export function plainForm(request: RequeueRequest): DueRequest {
  // JSON would turn it into null, which means now.
  if (request.at instanceof Date && Number.isNaN(request.at.getTime())) {
    throw new InvalidRequestError('at is an invalid Date; give a real one, or leave it out');
  }
  const plain = checked(request);
  if ('cancel' in plain) throw new InvalidRequestError('cancel is no field of a request; call cancel()');
  return plain as DueRequest;
}

export function cancelMessage({ timerId, ...rest }: CancelRequest): CancelMessage {
  if ((timerId ?? '') === '') throw new InvalidRequestError('no timerId; give that of the request to cancel');
  return checked({ ...rest, cancel: timerId }) as CancelMessage;
}

function checked(request: RequeueRequest | Partial<CancelMessage>): object {
  const text = JSON.stringify({ ...request, requestId: request.requestId || randomUUID() });
  const parsed = parseRequeue(Buffer.from(text), Date.now(), MAX_AMENDED_BYTES);
  if (!parsed.ok) throw new InvalidRequestError(parsed.problem);
  return parsed.value;
}

export async function send<Message>(
  jetstream: JetStreamClient,
  request: Message,
  options: RequeueOptions,
  requester?: string,
): Promise<Receipt<Message>> {
  const { idempotencyKey = randomUUID(), signal } = options;
  const msgID = headerValue(idempotencyKey);
  const body = JSON.stringify(request, withBooleans);
  const extra = headers();
  if (Buffer.byteLength(body) > MAX_REQUEUE_BYTES) extra.set(AMENDED_HEADER, 'true');
  if (requester) extra.set(REQUESTER_HEADER, headerValue(requester));
  try {
    const { seq, duplicate } = await retry(
      () => jetstream.publish(REQUEUE_SUBJECT, body, { headers: extra, msgID, timeout: ATTEMPT_MS }),
      (error) => !isForbidden(error),
      options,
    );
    return { request, seq, duplicate };
  } catch (error) {
    signal?.throwIfAborted();
    throw notStored(error);
  }
}

/** The plain form has only strings, but the published schema of a request has these two as booleans. */
function withBooleans(field: string, value: unknown): unknown {
  return field === 'rotate' || field === 'expectChange' ? value === 'true' : value;
}

/** In a header, a line break would be syntax. */
function headerValue(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

export function notStored(error: unknown): NotStoredError {
  return new NotStoredError(`NATS did not store the request: ${causeOf(error)}`, { cause: error });
}

function causeOf(error: unknown): string {
  if (isForbidden(error)) return whatIsForbidden(error);
  if (isFull(error))
    return 'the queue of requests is full, because Freshet is behind or stopped; try again later';
  const message = (error as NatsError).api_error?.description ?? (error as Error).message;
  if (message === 'maximum consumers limit reached')
    return 'it allows no more consumers of the events; wait for fewer requests at a time, or raise max_consumers';
  if (message === '503' || message === 'stream not found')
    return "Freshet's streams do not exist; start any of its services";
  return message === 'TIMEOUT' ? 'it did not answer; try again' : `${message}; try again`;
}
