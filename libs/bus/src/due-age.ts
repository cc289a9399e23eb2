import { millis, type StreamState } from 'nats';
import { handledUpTo } from './bounded-stream.ts';
import type { Bus } from './bus.ts';
import { storedMessage } from './stored.ts';
import { QUEUES } from './topology.ts';

/** The limit waits in the stream's description, where any scheduler finds it. */
const NOTE = /\[max_age (\d+) is lifted until the watcher catches up\]$/;
const noteOn = (maxAge: number): string => `[max_age ${maxAge} is lifted until the watcher catches up]`;

/**
 * Keeps requests that no watcher has taken from growing too old for freshet.due: it lifts the stream's age
 * limit when one is halfway there, and puts it back once none is. Says which it did.
 */
export async function guardDueAge(bus: Bus): Promise<'lifted' | 'restored' | undefined> {
  const { stream } = QUEUES.due;
  const { config, state } = await bus.manager.streams.info(stream);
  const { description = '' } = config;
  const isLifted = config.max_age === 0;
  const maxAge = isLifted ? Number(NOTE.exec(description)?.[1]) : config.max_age;
  if (!maxAge) return undefined;

  const isOld = (time: Date | undefined): boolean => Date.now() - Number(time) > millis(maxAge) / 2;
  const isAtRisk =
    state.messages > 0 && isOld(new Date(state.first_ts)) && isOld(await firstUnhandledAt(bus, state));
  if (isAtRisk === isLifted) return undefined;

  const own = description.replace(NOTE, '');
  await bus.manager.streams.update(
    stream,
    isAtRisk ? { max_age: 0, description: own + noteOn(maxAge) } : { max_age: maxAge, description: own },
  );
  return isAtRisk ? 'lifted' : 'restored';
}

async function firstUnhandledAt(bus: Bus, state: StreamState): Promise<Date | undefined> {
  const { stream, consumer } = QUEUES.due;
  const seq = Math.max((await handledUpTo(bus, stream, consumer)) + 1, state.first_seq);
  return seq <= state.last_seq ? (await storedMessage(bus, stream, { seq }))?.time : undefined;
}
