import { EVENTS_STREAM, EVENTS_SUBJECT, NAMESPACE_NAME } from '@freshet/api/wire';
import type { JsMsg, NatsConnection } from 'nats';
import type { EventKind, FreshetEvent } from './messages.ts';
import { bodyOf, holding, StreamReader } from './streams.ts';

export interface EventOptions<Kind extends EventKind = EventKind> {
  /** Only these, such as ['changed', 'failed']. */
  types?: readonly Kind[];
  /** Only events about objects, and only those that match. */
  kind?: string;
  namespace?: string;
  name?: string;
  /** First replay what has happened since then. Default: start now. */
  since?: Date;
  /**
   * Go on where the last reader of this name stopped; `since` then applies only the first time. An event counts
   * as read when the loop asks for the next, so the one during which the loop ends comes again.
   */
  durable?: string;
  /** Ends the iteration. */
  signal?: AbortSignal;
}

/** Those of the events that can be of one of these kinds. */
type EventOf<Kind extends EventKind, Event = FreshetEvent> = Event extends FreshetEvent
  ? [Extract<Event['type'], `dev.freshet.${Kind}`>] extends [never]
    ? never
    : Event
  : never;

export interface EventStream<Kind extends EventKind = EventKind> extends AsyncIterable<EventOf<Kind>> {
  /** No event that happens after this has resolved is missed. */
  ready: Promise<void>;
}

export function followEvents(
  connection: NatsConnection,
  options: EventOptions,
  signal: AbortSignal,
  openWithinMs?: number,
): EventStream {
  checkFilters(options);
  const { since, durable } = options;
  const reading = { stream: EVENTS_STREAM, subject: subjectFor(options), since, durable };
  const reader = new StreamReader(connection, reading, signal);
  const ready = reader.open(openWithinMs);
  // The iteration reports the same failure, to those who never look at this.
  ready.catch(() => {});

  async function* iterate(): AsyncGenerator<FreshetEvent> {
    await ready;
    for await (const message of reader.messages()) {
      const event = eventIn(message);
      const wanted = event && matches(options, event) ? [event] : [];
      yield* durable === undefined ? wanted : acknowledging(message, wanted);
    }
  }
  return { ready, [Symbol.asyncIterator]: iterate };
}

function* acknowledging(message: JsMsg, events: FreshetEvent[]): Generator<FreshetEvent> {
  const release = holding(message);
  try {
    yield* events;
    message.ack();
  } finally {
    release();
    // This does nothing after an acknowledgement.
    message.nak();
  }
}

/** A filter that nothing can match would look like a quiet cluster. */
function checkFilters({ types = [], namespace }: EventOptions): void {
  if (types.some((type) => type.includes('.')))
    throw new RangeError("give types without dev.freshet., as in ['changed']");
  if (namespace !== undefined && !NAMESPACE_NAME.pattern.test(namespace)) {
    throw new RangeError('namespace is not the name of a namespace; leave it out for all');
  }
}

/** Lets the broker do as much of the filtering as one subject can. */
function subjectFor({ namespace }: EventOptions): string {
  return namespace ? `${EVENTS_SUBJECT}.*.*.${namespace}.>` : `${EVENTS_SUBJECT}.>`;
}

export function eventIn(message: JsMsg): FreshetEvent | undefined {
  const event: Partial<FreshetEvent> | undefined = bodyOf(message);
  const isEvent = typeof event?.type === 'string' && typeof event.data === 'object' && event.data !== null;
  return isEvent && Date.parse(event.time ?? '') ? (event as FreshetEvent) : undefined;
}

function matches({ types, kind, namespace, name }: EventOptions, { type, data }: FreshetEvent): boolean {
  if (types && !types.some((what) => type === `dev.freshet.${what}`)) return false;
  if ('requestId' in data) return kind === undefined && namespace === undefined && name === undefined;
  const isKind = kind === undefined || kind.toLowerCase() === data.kind.toLowerCase();
  return isKind && (namespace ?? data.namespace) === data.namespace && (name ?? data.name) === data.name;
}
