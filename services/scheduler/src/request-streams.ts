import {
  type CancelledEventData,
  DUE_SUBJECT,
  type DueRequest,
  MAX_AMENDED_BYTES,
  SECOND,
} from '@freshet/api';
import {
  BoundedStream,
  type Bus,
  type CopyLocation,
  fateOfTimedCopy,
  guardDueAge,
  keepTimedCopy,
  QUEUES,
  removeTimedCopy,
  type TimedCopy,
} from '@freshet/bus';
import { Gauge, type Service, sleep } from '@freshet/runtime';

const CHECK_EVERY_MS = SECOND;

/**
 * What requests need of the broker. `id` is that of the request's message on freshet.requeue. `fire` and `keepCopy`
 * store one message for each id, and throw a StreamFullError if there is no room.
 */
export interface RequestStreams {
  fire(id: string, request: DueRequest): Promise<void>;
  reject(id: string, rejection: { requestId: string; message: string }): Promise<void>;
  reportCancel(id: string, data: CancelledEventData): Promise<void>;
  keepCopy(copy: TimedCopy): Promise<void>;
  fateOfCopy(id: string, location: CopyLocation): Promise<'waiting' | 'fired' | 'lost'>;
  removeCopy(location: CopyLocation): Promise<void>;
}

const REMEDIES = {
  due: 'requests wait until the watcher catches up; is one running?',
  timed: 'timed requests wait until earlier ones have fired; raise its limits if more are needed',
  timers: 'requests with a new timerId wait, also past their time; raise its limits',
};

/** The streams into which the scheduler moves requests. */
type BoundedStreams = Record<keyof typeof REMEDIES, BoundedStream>;

/** Opens them, and tells the log, the metrics and the probe while one is full. */
export function openBoundedStreams(service: Service, bus: Bus): BoundedStreams {
  const streams = {
    due: new BoundedStream(bus, QUEUES.due.stream, { reader: QUEUES.due.consumer }),
    timed: new BoundedStream(bus, QUEUES.timed.stream),
    // A cluster asks for room also for a record that replaces a larger one.
    timers: new BoundedStream(bus, QUEUES.timers.stream, { reservedBytes: 2 * MAX_AMENDED_BYTES }),
  };
  // Not the others: any producer could stall a rollout by filling one.
  service.readyWhen('room', () => !streams.due.isFull);
  void monitor(service, bus, streams);
  return streams;
}

export function requestStreamsOn(bus: Bus, { due, timed }: BoundedStreams): RequestStreams {
  return {
    fire: async (id, request) => {
      await due.publish(DUE_SUBJECT, request, { id });
    },
    reject: (id, data) => bus.emit({ what: 'rejected', data }, { id: `rejected-${id}` }),
    reportCancel: (id, data) => bus.emit({ what: 'cancelled', data }, { id: `cancelled-${id}` }),
    keepCopy: (copy) => keepTimedCopy(timed, copy),
    fateOfCopy: (id, location) => fateOfTimedCopy(bus, id, location),
    removeCopy: (location) => removeTimedCopy(bus, location),
  };
}

async function monitor(
  { log, metrics, stopping }: Service,
  bus: Bus,
  streams: BoundedStreams,
): Promise<void> {
  const gauge = new Gauge({
    name: 'freshet_stream_full',
    help: '1 while requests are held back because this stream is full.',
    labelNames: ['stream'],
    registers: [metrics],
  });
  const wasFull = new Set<string>();

  for (; !stopping.aborted; await sleep(CHECK_EVERY_MS, stopping)) {
    for (const role of ['due', 'timed', 'timers'] as const) {
      const { name: stream, isFull } = streams[role];
      gauge.set({ stream }, Number(isFull));
      if (isFull && !wasFull.has(stream)) log.warn({ stream }, `a stream is full: ${REMEDIES[role]}`);
      if (isFull) wasFull.add(stream);
      else if (wasFull.delete(stream)) log.info({ stream }, 'the stream has room again');
    }
    if (!bus.connected) continue;
    try {
      const rechecks = Object.values(streams).map((stream) => stream.recheck());
      const [change] = await Promise.all([guardDueAge(bus), ...rechecks]);
      if (change === 'lifted')
        log.warn('no watcher takes requests; freshet.due keeps them past its age limit');
      if (change === 'restored') log.info('the watcher has caught up; freshet.due has its age limit again');
    } catch (error) {
      // The consumers report a broker that is in trouble.
      log.debug({ error }, 'cannot look at the streams');
    }
  }
}
