import { DUE_SUBJECT, SECOND } from '@freshet/api';
import {
  BoundedStream,
  type Bus,
  fateOfTimedCopy,
  guardDueAge,
  keepTimedCopy,
  QUEUES,
  removeTimedCopy,
} from '@freshet/bus';
import { Gauge, type Service, sleep } from '@freshet/runtime';
import type { RequestStreams } from './requests.ts';

const CHECK_EVERY_MS = SECOND;

/** The streams into which the scheduler moves requests. */
interface BoundedStreams {
  due: BoundedStream;
  timed: BoundedStream;
}

const REMEDIES: Record<keyof BoundedStreams, string> = {
  due: 'requests wait until the watcher catches up; is one running?',
  timed: 'timed requests wait until earlier ones have fired; raise its limits if more are needed',
};

/** Opens them, and tells the log, the metrics and the probe while one is full. */
export function openRequestStreams(service: Service, bus: Bus): RequestStreams {
  const streams = {
    due: new BoundedStream(bus, QUEUES.due.stream, QUEUES.due.consumer),
    timed: new BoundedStream(bus, QUEUES.timed.stream),
  };
  // Not the timed one: those requests still fire on time, and any producer could stall a rollout by filling it.
  service.readyWhen('room', () => !streams.due.isFull);
  void monitor(service, bus, streams);
  return {
    fire: (id, request) => streams.due.publish(DUE_SUBJECT, request, id),
    reject: (id, data) => bus.emit({ what: 'rejected', data }, { id: `rejected-${id}` }),
    keepCopy: (copy) => keepTimedCopy(streams.timed, copy),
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
    for (const role of ['due', 'timed'] as const) {
      const { name: stream, isFull } = streams[role];
      gauge.set({ stream }, Number(isFull));
      if (isFull && !wasFull.has(stream)) log.warn({ stream }, `a stream is full: ${REMEDIES[role]}`);
      if (isFull) wasFull.add(stream);
      else if (wasFull.delete(stream)) log.info({ stream }, 'the stream has room again');
    }
    if (!bus.connected) continue;
    try {
      const [change] = await Promise.all([guardDueAge(bus), streams.due.recheck(), streams.timed.recheck()]);
      if (change === 'lifted')
        log.warn('no watcher takes requests; freshet.due keeps them past its age limit');
      if (change === 'restored') log.info('the watcher has caught up; freshet.due has its age limit again');
    } catch (error) {
      // The consumers report a broker that is in trouble.
      log.debug({ error }, 'cannot look at the streams');
    }
  }
}
