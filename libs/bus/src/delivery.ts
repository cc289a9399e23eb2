import { unescape } from 'node:querystring';
import { AMENDED_HEADER, REQUESTER_HEADER } from '@freshet/api';
import { type Msg, nanos, type StoredMsg } from 'nats';
import type * as z from 'zod';

/** Above all that Freshet sends itself, and low enough that what repeats a message's fields can still be sent. */
const MAX_MESSAGE_BYTES = 256 * 1024;
/** So that a request still fits its limit when the header becomes a field. */
const MAX_REQUESTER_LENGTH = 64;

/** One delivery of a stored message. */
export interface Delivery {
  subject: string;
  data: Uint8Array;
  seq: number;
  /** When it was stored, by the broker's clock. */
  time: number;
  /** The same for every delivery of one message, and for no other, even in a stream that was recreated. */
  id: string;
  /** The id that its publisher gave it. */
  publishedAs?: string;
  /** Whether it has AMENDED_HEADER. */
  isAmended?: boolean;
  /** What REQUESTER_HEADER says. */
  requester?: string;
  /** 1 the first time. */
  count: number;
  /** How many messages behind it have never been delivered. */
  unread: number;
}

/** A message that was read from its stream, and not delivered. */
export type StoredDelivery = Omit<Delivery, 'count' | 'unread'>;

/** What is to become of a message once it was handled. */
export type Disposition = 'done' | { againInMs: number };

/** Reads the reply subject: $JS.ACK[.domain.account].stream.consumer.count.seq.delivery.time.pending[.random] */
export function deliveryOf(message: Msg): Delivery {
  const { subject, data, reply = '' } = message;
  const tokens = reply.split('.');
  const [count, seq, , nanoseconds, unread] = tokens.slice(tokens.length === 9 ? 4 : 6);
  const time = Number(nanoseconds?.slice(0, -6));
  return {
    subject,
    data,
    seq: Number(seq),
    time,
    id: messageId(time, Number(seq)),
    count: Number(count),
    unread: Number(unread),
    ...fromHeaders(() => message.headers),
  };
}

export function storedDelivery(stored: StoredMsg): StoredDelivery {
  const { subject, data, seq } = stored;
  const time = stored.time.getTime();
  return { subject, data, seq, time, id: messageId(time, seq), ...fromHeaders(() => stored.header) };
}

/** The server stores whatever a producer sends as headers, and the client throws on those that are malformed. */
function fromHeaders(read: () => Msg['headers']): Pick<Delivery, 'publishedAs' | 'isAmended' | 'requester'> {
  try {
    const headers = read();
    const requester =
      unescape(headers?.get(REQUESTER_HEADER) ?? '').slice(0, MAX_REQUESTER_LENGTH) || undefined;
    return { publishedAs: headers?.get('Nats-Msg-Id'), isAmended: headers?.has(AMENDED_HEADER), requester };
  } catch {
    return {};
  }
}

export function messageId(time: number, seq: number): string {
  return `${time}-${seq}`;
}

/** The ids of one stream's messages, also from before it was recreated, sort in this form as the messages came. */
export function sortableMessageId(id: string): string {
  return id
    .split('-')
    .map((number) => number.padStart(16, '0'))
    .join('');
}

export function seqInMessageId(id = ''): number | undefined {
  return Number(/^\d+-(\d+)$/.exec(id)?.[1]) || undefined;
}

export function timeInMessageId(id = ''): number | undefined {
  return Number(/^(\d{1,15})-\d+$/.exec(id)?.[1]) || undefined;
}

export function settle(message: Msg, disposition: Disposition): void {
  if (disposition === 'done') return void message.respond('+ACK');
  // The broker ignores a fractional delay, and redelivers in a hot loop.
  const delay = nanos(Math.max(0, Math.ceil(disposition.againInMs)));
  message.respond(delay > 0 ? `-NAK ${JSON.stringify({ delay })}` : '-NAK');
}

export function keepHolding(message: Msg): void {
  message.respond('+WPI');
}

/** Undefined for a message that does not fit the schema. */
export function decode<T>(schema: z.ZodType<T>, data: Uint8Array): T | undefined {
  if (data.length > MAX_MESSAGE_BYTES) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(data).toString()));
  } catch {
    return undefined;
  }
}
