import { randomUUID } from 'node:crypto';
import { EVENTS_STREAM, SECOND } from '@freshet/api';
import type { Bus } from '@freshet/bus';
import type { FreshetEvent } from '@freshet/client';
import { eventIn } from '@freshet/client/events';
import { sleep } from '@freshet/runtime';
import { AckPolicy, type Consumer, type ConsumerInfo, DeliverPolicy, type JsMsg, nanos } from 'nats';

const BATCH_SIZE = 256;
const POLL_MS = 10;
const TIMEOUT_MS = 5 * SECOND;

export interface StoredEvent {
  seq: number;
  event: FreshetEvent;
}

/** The events that NATS holds now under the subject. Unlike `events()` of the client, it comes to an end. */
export async function* storedEvents(bus: Bus, subject: string, since: number): AsyncGenerator<StoredEvent> {
  const { state } = await bus.manager.streams.info(EVENTS_STREAM);
  const { name } = await bus.manager.consumers.add(EVENTS_STREAM, {
    name: `history-${randomUUID()}`,
    filter_subject: subject,
    deliver_policy: DeliverPolicy.StartTime,
    opt_start_time: new Date(since).toISOString(),
    ack_policy: AckPolicy.None,
    // NATS removes it, since a user who may only read events may not.
    inactive_threshold: nanos(2 * TIMEOUT_MS),
    mem_storage: true,
    num_replicas: 1,
  });
  const consumer = await bus.connection.jetstream().consumers.get(EVENTS_STREAM, name);

  // For a wildcard and a start time, NATS 2.9 may count too many or too few pending messages, but it shows how far the
  // consumer has looked. The latest releases show only its last delivery, but their count can be believed.
  const canCount = !bus.connection.info?.version.startsWith('2.9.');
  const hasSentAll = ({ delivered, num_pending }: ConsumerInfo): boolean =>
    delivered.stream_seq >= state.last_seq || (canCount && num_pending === 0);

  for await (const message of messagesOf(consumer, hasSentAll)) {
    if (message.seq > state.last_seq) return;
    const event = eventIn(message);
    if (event) yield { seq: message.seq, event };
  }
}

/** Ends when the consumer has sent all, and all of that has arrived. */
async function* messagesOf(
  consumer: Consumer,
  hasSentAll: (info: ConsumerInfo) => boolean,
): AsyncGenerator<JsMsg> {
  const arrived: JsMsg[] = [];
  const subscription = await consumer.consume({
    max_messages: BATCH_SIZE,
    // Only a new pull moves the consumer past messages that a lagging replica stores later, and that do not match.
    expires: SECOND,
    callback: (message) => arrived.push(message),
  });
  try {
    let received = 0;
    for (let deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline || arrived.length > 0;) {
      await sleep(POLL_MS);
      if (arrived.length === 0) {
        const info = await consumer.info();
        if (hasSentAll(info) && info.delivered.consumer_seq === received) return;
      }
      for (const message of arrived.splice(0)) {
        if (message.info.deliverySequence !== ++received) throw new Error('some were lost on the way');
        yield message;
        deadline = Date.now() + TIMEOUT_MS;
      }
    }
    throw new Error(`it stopped sending after ${received}`);
  } finally {
    subscription.stop();
  }
}
