import { createLogger } from '@freshet/runtime';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NamedTimers } from './named-timers.ts';
import { QueuedMessages } from './queued-messages.ts';
import { parseDelivery, timerMessageOf } from './timer-message.ts';
import { TimerRecords } from './timer-records.ts';
import { rankOf } from './timer-state.ts';
import { jobIdOf } from './timer.ts';

const START = Date.UTC(2027, 0, 1);
const HOUR = 3_600_000;
const log = createLogger('test', 'silent');

/** Stand-ins for both stores. Each call first waits for `pause`, which is where schedulers interleave. */
class Stores {
  now = START;
  pause = async () => {};
  /** All that has reached freshet.due, also before NATS was emptied. */
  fired: string[] = [];
  counts = new Map();

  constructor() {
    this.emptyNats();
    this.emptyRedis();
  }

  emptyNats() {
    this.nats = { created: this.now++, queue: new Map(), lastSeq: 0, records: new Map(), dueIds: new Set() };
  }

  emptyRedis() {
    this.redis = { records: new Map(), jobs: new Map() };
  }

  send(body) {
    const [seq, time] = [++this.nats.lastSeq, this.now];
    const delivery = { data: Buffer.from(JSON.stringify(body)), seq, time, id: `${time}-${seq}` };
    this.nats.queue.set(seq, delivery);
    return delivery;
  }

  async handle(scheduler, delivery, { acknowledge = true } = {}) {
    await scheduler.onMessage(timerMessageOf(delivery, parseDelivery(delivery).value));
    if (acknowledge) this.nats.queue.delete(delivery.seq);
  }

  /** The broker's delivery of each record. */
  deliverRecords(scheduler) {
    return Promise.all(
      [...this.nats.records].map(async ([key, { record, seq, time }]) => {
        const data = Buffer.from(JSON.stringify(record));
        const disposition = await scheduler.onRecord({
          subject: `freshet.timers.${key}`,
          data,
          time,
          count: 1,
        });
        if (disposition === 'done' && this.nats.records.get(key)?.seq === seq) this.nats.records.delete(key);
      }),
    );
  }

  runJobs(scheduler) {
    const due = [...this.redis.jobs].filter(([, { at }]) => at <= this.now);
    return Promise.all(due.map(([id, job]) => scheduler.onTimer(job).then(() => this.redis.jobs.delete(id))));
  }

  scheduler({ hasRedis = true } = {}) {
    const paused = (methods) =>
      Object.fromEntries(
        Object.entries(methods).map(([name, method]) => [
          name,
          (...args) => this.pause().then(() => method(...args)),
        ]),
      );
    const read = (key) => this.nats.records.get(key) ?? { seq: 0, bytes: 0 };
    const stream = paused({
      read,
      replace: (key, { seq }, record) => {
        if (read(key).seq !== seq) return undefined;
        return this.nats.records.set(key, { record, seq: seq + 1, time: this.now }).get(key);
      },
      requireRoomToWait: () => {},
      createdAt: () => this.nats.created,
    });
    const mirror = paused({
      get: (key) => this.redis.records.get(key),
      put: (key, record) => {
        const before = this.redis.records.get(key);
        if (!before || rankOf(before) < rankOf(record)) this.redis.records.set(key, record);
        return before;
      },
    });
    const jobs = paused({
      add: (timer) => this.redis.jobs.set(jobIdOf(timer), timer),
      remove: (timer) => this.redis.jobs.delete(jobIdOf(timer)),
    });
    const streams = paused({
      fire: (id, { requestId }) => {
        if (!this.nats.dueIds.has(id)) this.fired.push(requestId);
        this.nats.dueIds.add(id);
      },
      reportCancel: (_id, { requestId, count }) =>
        this.counts.set(requestId, (this.counts.get(requestId) ?? new Set()).add(count)),
    });
    const { extent, get } = paused({
      extent: () => {
        const { created, lastSeq, queue } = this.nats;
        return { created, firstSeq: Math.min(lastSeq + 1, ...queue.keys()), lastSeq, lastTime: 0 };
      },
      get: (seq) => this.nats.queue.get(seq),
    });
    const queued = new QueuedMessages({
      extent,
      async *read(first, last) {
        for (let seq = first; seq <= last; seq++) yield* [await get(seq)].filter(Boolean);
      },
    });
    const records = new TimerRecords(stream, mirror, { ...jobs, available: hasRedis }, log);
    return new NamedTimers(streams, records, queued, { now: () => this.now }, log);
  }
}

const set = (requestId, at, more) => ({ id: 'a', timerId: 't', requestId, at: at && new Date(at), ...more });
const cancel = (requestId, more) => ({ cancel: 't', requestId, ...more });

test('the order in the stream decides, however schedulers interleave and whenever they get to it', async () => {
  const message = fc.record({
    afterMs: fc.nat(3),
    inMs: fc.option(fc.integer({ min: -1, max: 6 })),
    namespace: fc.constantFrom(undefined, 'shop'),
    handledBy: fc.array(fc.nat(2), { minLength: 1, maxLength: 2 }),
    isHandledAtOnce: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(message, { maxLength: 7 }),
    async (order, messages) => {
      const stores = new Stores();
      stores.pause = () => order.schedule(Promise.resolve());
      const schedulers = [0, 1, 2].map(() => stores.scheduler());
      const handle = ({ delivery, handledBy }) =>
        Promise.all(handledBy.map((index) => stores.handle(schedulers[index], delivery)));
      const look = () => Promise.all([stores.runJobs(schedulers[0]), stores.deliverRecords(schedulers[1])]);

      const sent = [];
      for (const [index, { afterMs, inMs, namespace, ...rest }] of messages.entries()) {
        const time = (stores.now += afterMs);
        const [requestId, at] = [`r${index}`, inMs === null ? undefined : time + inMs];
        const delivery = stores.send(
          at ? set(requestId, at, { namespace }) : cancel(requestId, { namespace }),
        );
        sent.push({ ...rest, requestId, at, time, namespace, delivery });
        if (rest.isHandledAtOnce) await order.waitFor(Promise.all([handle(sent.at(-1)), look()]));
      }
      stores.now += 10;
      await order.waitFor(Promise.all([look(), ...sent.toReversed().map(handle)]));
      await order.waitFor(look());

      const ofTimer = ({ namespace }) => sent.filter((other) => other.namespace === namespace);
      const neighbour = (one, step) => ofTimer(one)[ofTimer(one).indexOf(one) + step];
      const fires = sent.filter((one) => one.at && one.at <= (neighbour(one, 1)?.time ?? Infinity));
      expect(stores.fired.toSorted()).toEqual(fires.map(({ requestId }) => requestId));
      const counts = sent
        .filter(({ at }) => !at)
        .map((one) => [one.requestId, new Set([neighbour(one, -1)?.at > one.time ? 1 : 0])]);
      expect(stores.counts).toEqual(new Map(counts));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

const LOSSES = {
  'NATS is emptied': (stores) => stores.emptyNats(),
  'Redis is flushed': (stores) => stores.emptyRedis(),
  'Redis is rolled back': (stores, backup) => (stores.redis = backup),
  async 'Redis is rolled back after the record has gone'(stores, backup) {
    stores.now += HOUR;
    await stores.deliverRecords(stores.scheduler());
    stores.redis = backup;
  },
};

test.for(
  Object.keys(LOSSES).flatMap((loss) => [
    ['move', loss],
    ['cancel', loss],
  ]),
)('after a %s the old request never fires when %s', async ([change, loss]) => {
  const stores = new Stores();
  const scheduler = stores.scheduler();
  await stores.handle(scheduler, stores.send(set('old', START + 2 * HOUR)));
  const backup = structuredClone(stores.redis);
  await stores.handle(scheduler, stores.send(change === 'move' ? set('new', START + 3 * HOUR) : cancel('c')));
  stores.now++;
  await LOSSES[loss](stores, backup);
  for (const hours of [2, 3, 4]) {
    stores.now = START + hours * HOUR;
    await stores.runJobs(scheduler);
    await stores.deliverRecords(scheduler);
    expect(stores.fired).toEqual(change === 'move' && hours >= 3 ? ['new'] : []);
  }
  expect([stores.nats.records.size, stores.redis.jobs.size]).toEqual([0, 0]);
});

test('a request that only Redis still has can be cancelled', async () => {
  const stores = new Stores();
  const scheduler = stores.scheduler();
  await stores.handle(scheduler, stores.send(set('old', START + HOUR)));
  stores.now++;
  stores.emptyNats();
  await stores.handle(scheduler, stores.send(cancel('c')));
  expect([stores.counts.get('c'), stores.redis.jobs.size]).toEqual([new Set([1]), 0]);
});

test('the record of a cancel stays until Redis is told, and while an earlier message is queued', async () => {
  const stores = new Stores();
  const old = stores.send(set('old', START + 5 * HOUR));
  await stores.handle(stores.scheduler(), old, { acknowledge: false });
  await stores.handle(stores.scheduler({ hasRedis: false }), stores.send(cancel('c')));
  stores.now += 2 * HOUR;
  await stores.deliverRecords(stores.scheduler({ hasRedis: false }));
  expect([stores.nats.records.size, stores.redis.jobs.size]).toEqual([1, 1]);
  await stores.deliverRecords(stores.scheduler());
  expect([stores.nats.records.size, stores.redis.jobs.size]).toEqual([1, 0]);
  await stores.handle(stores.scheduler(), old);
  await stores.deliverRecords(stores.scheduler());
  expect([stores.nats.records.size, stores.redis.jobs.size]).toEqual([0, 0]);
});

test('the record of a cancel stays while an earlier message is queued, although that was applied', async () => {
  const stores = new Stores();
  const scheduler = stores.scheduler();
  stores.send(set('old', START + 5 * HOUR));
  await stores.handle(scheduler, stores.send(cancel('c')));
  stores.now += 2 * HOUR;
  await stores.deliverRecords(scheduler);
  expect(stores.nats.records.size).toBe(1);
});
