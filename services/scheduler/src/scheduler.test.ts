import { StreamFullError } from '@freshet/bus';
import { createLogger, Registry } from '@freshet/runtime';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createMetrics } from './metrics.ts';
import { NextSyncs } from './next-syncs.ts';
import { Requests } from './requests.ts';
import { dueTimerIn, jobIdOf } from './timer.ts';

const START = Date.UTC(2027, 0, 1);
const HOUR = 3_600_000;
const encode = (body) => Buffer.from(JSON.stringify(body));

/** Redis. Like BullMQ, it ignores a job whose id it has. */
class MemoryTimers {
  available = true;
  jobs = new Map();

  async add(timer) {
    if (!this.jobs.has(jobIdOf(timer))) this.jobs.set(jobIdOf(timer), timer);
  }

  async remove(timer) {
    this.jobs.delete(jobIdOf(timer));
  }

  async *syncTimers() {
    yield [...this.jobs.values()].filter(({ kind }) => kind === 'sync');
  }
}

/** A stream with one consumer. It drops a message whose id it has seen. */
class MemoryStream {
  messages = new Map();
  isFull = false;
  #ids = new Set();
  #seq = 0;

  constructor(clock) {
    this.clock = clock;
    this.created = clock.now();
  }

  publish(body, publishedAs) {
    if (this.isFull) throw new StreamFullError();
    if (publishedAs && this.#ids.has(publishedAs)) return;
    this.#ids.add(publishedAs);
    const [seq, time] = [++this.#seq, this.clock.now()];
    this.messages.set(seq, {
      body,
      data: encode(body),
      seq,
      time,
      id: `${time}-${seq}`,
      count: 0,
      dueAt: time,
    });
  }

  async deliver(handle, losesAcks) {
    for (const message of [...this.messages.values()].filter(({ dueAt }) => dueAt <= this.clock.now())) {
      message.count++;
      const disposition = await handle(message);
      if (losesAcks) message.dueAt = this.clock.now() + 10_000;
      else if (disposition === 'done') this.messages.delete(message.seq);
      else message.dueAt = this.clock.now() + disposition.againInMs;
    }
  }
}

/** Requests, between stand-ins for both stores. Time moves only in `advance`. */
class Scheduler {
  now = START;
  clock = { now: () => this.now };
  timers = new MemoryTimers();
  /** All that has reached freshet.due, also before the broker was emptied. */
  fired = [];
  rejections = [];

  constructor() {
    this.emptyBroker();
    const streams = {
      fire: async (id, request) => {
        const before = this.due.messages.size;
        this.due.publish(request, id);
        if (this.due.messages.size > before) this.fired.push({ id: request.id, time: this.now });
      },
      reject: async (_id, rejection) => void this.rejections.push(rejection),
      keepCopy: async (copy) => this.timed.publish(copy, copy.id),
      fateOfCopy: async (id, { seq, time }) => {
        if (this.timed.messages.get(seq)?.body.id === id) return 'waiting';
        return this.timed.created > time ? 'lost' : 'fired';
      },
      removeCopy: async ({ seq }) => void this.timed.messages.delete(seq),
    };
    const log = createLogger('test', 'silent');
    this.requests = new Requests(
      streams,
      this.timers,
      undefined,
      this.clock,
      log,
      createMetrics(new Registry()),
    );
  }

  emptyBroker() {
    this.now++;
    [this.requeue, this.timed, this.due] = [0, 1, 2].map(() => new MemoryStream(this.clock));
  }

  request(id, inMs) {
    this.requeue.publish({ id, at: inMs === undefined ? undefined : new Date(this.now + inMs) });
  }

  /** Delivers all that is due now. With `losesAcks` the scheduler dies after each step, before it can acknowledge. */
  async step(losesAcks = false) {
    await this.requeue.deliver((message) => this.requests.onRequeue(message), losesAcks);
    await this.timed.deliver((message) => this.requests.onCopy(message), losesAcks);
    for (const timer of this.timers.jobs.values()) {
      if (!this.timers.available || timer.at > this.now) continue;
      try {
        await this.requests.onTimer(timer);
        if (!losesAcks) await this.timers.remove(timer);
      } catch (error) {
        if (!(error instanceof StreamFullError)) throw error;
      }
    }
  }

  /** Stops at each moment at which something is due. */
  async advance(ms) {
    for (const end = this.now + ms; ;) {
      await this.step();
      if (this.now === end) return;
      const messages = [...this.requeue.messages.values(), ...this.timed.messages.values()];
      const times = [
        ...messages.map(({ dueAt }) => dueAt),
        ...[...this.timers.jobs.values()].map(({ at }) => at),
      ];
      this.now = Math.min(end, ...times.filter((time) => time > this.now));
    }
  }

  get isIdle() {
    return this.requeue.messages.size + this.timed.messages.size + this.timers.jobs.size === 0;
  }
}

describe('requests', () => {
  test.for([
    ['with no time', undefined, 0],
    ['for the past', -5000, 0],
    ['for the future', 5000, 5000],
    ['for next week', 168 * HOUR, 168 * HOUR],
  ])('one %s fires once, on time, and leaves nothing behind', async ([, inMs, firesAfter]) => {
    const scheduler = new Scheduler();
    const time = scheduler.now + firesAfter;
    scheduler.request('a', inMs);
    await scheduler.advance(firesAfter);
    expect(scheduler.fired).toEqual([{ id: 'a', time }]);
    expect(scheduler.isIdle).toBe(true);
  });

  test.for([
    ['Redis is flushed', ({ timers }) => timers.jobs.clear(), 500],
    ['Redis goes away', ({ timers }) => (timers.available = false), 500],
    ['the broker is emptied', (scheduler) => scheduler.emptyBroker(), 0],
  ])('a timed one fires once when %s', async ([, lose, lateness]) => {
    const scheduler = new Scheduler();
    const time = scheduler.now + 5000 + lateness;
    scheduler.request('a', 5000);
    await scheduler.advance(1000);
    lose(scheduler);
    await scheduler.advance(60_000);
    scheduler.timers.available = true;
    await scheduler.advance(60_000);
    expect(scheduler.fired).toEqual([{ id: 'a', time }]);
    expect(scheduler.isIdle).toBe(true);
  });

  test('a timer that Redis has lost is back within an hour', async () => {
    const scheduler = new Scheduler();
    scheduler.request('a', 24 * HOUR);
    await scheduler.step();
    scheduler.timers.jobs.clear();
    await scheduler.advance(HOUR);
    expect(scheduler.timers.jobs.size).toBe(1);
  });

  test('while timed ones lack room, they still fire on time and immediate ones pass them', async () => {
    const scheduler = new Scheduler();
    const { now } = scheduler;
    scheduler.timed.isFull = true;
    scheduler.request('timed', 90_000);
    scheduler.request('immediate');
    await scheduler.advance(90_000);
    expect(scheduler.fired).toEqual([
      { id: 'immediate', time: now },
      { id: 'timed', time: now + 90_000 },
    ]);
  });

  test('a bad one is rejected under its own requestId', async () => {
    const scheduler = new Scheduler();
    scheduler.requeue.publish({ ID: 'a', requestId: 'mine' });
    await scheduler.step();
    expect(scheduler.rejections).toEqual([{ requestId: 'mine', message: expect.stringContaining('"ID"') }]);
    expect([scheduler.fired, scheduler.isIdle]).toEqual([[], true]);
  });

  const action = fc.oneof(
    fc.record({ request: fc.integer({ min: -1000, max: 60_000 }) }),
    fc.record({ advance: fc.integer({ min: 0, max: 20_000 }) }),
    fc.record({ fill: fc.constantFrom('due', 'timed'), isFull: fc.boolean() }),
    fc.record({ isRedisUp: fc.boolean() }),
    fc.constant({ crash: true }),
    fc.constant({ lose: true }),
  );

  test.for(['Redis', 'the broker'])(
    'none is lost and none fires early, under redelivery, full streams and the loss of %s',
    { timeout: 30_000 },
    async (lost) => {
      const property = fc.asyncProperty(fc.array(action, { maxLength: 40, size: 'max' }), async (actions) => {
        const scheduler = new Scheduler();
        const times = new Map();
        const owed = new Set();
        for (const { request, advance, fill, isFull, isRedisUp, crash, lose } of actions) {
          if (request !== undefined) {
            const id = `r${times.size}`;
            times.set(id, scheduler.now + request);
            owed.add(id);
            scheduler.request(id, request);
          } else if (advance !== undefined) await scheduler.advance(advance);
          else if (fill) scheduler[fill].isFull = isFull;
          else if (crash) await scheduler.step(true);
          else if (!lose) scheduler.timers.available = isRedisUp;
          else if (lost === 'Redis') scheduler.timers.jobs.clear();
          else {
            // A request that has no timer yet is only in the broker, and nothing can save it.
            const saved = new Set([...scheduler.timers.jobs.values()].map((timer) => timer.request.id));
            const stored = [...scheduler.requeue.messages.values(), ...scheduler.timed.messages.values()];
            for (const { body } of stored) {
              const { id } = body.request ?? body;
              if (!saved.has(id)) owed.delete(id);
            }
            scheduler.emptyBroker();
          }
        }
        scheduler.due.isFull = scheduler.timed.isFull = false;
        scheduler.timers.available = true;
        await scheduler.advance(120_000);

        expect(scheduler.fired.map(({ id }) => id)).toEqual(expect.arrayContaining([...owed]));
        expect(scheduler.fired.filter(({ id, time }) => time < times.get(id))).toEqual([]);
        expect(scheduler.isIdle).toBe(true);
      });
      await fc.assert(property, { seed: 1, numRuns: 100 });
    },
  );
});

describe('next syncs', () => {
  const object = { namespace: 'shop', name: 'db' };

  function setUp() {
    const state = { timers: new MemoryTimers(), last: undefined, work: [] };
    const streams = {
      hasHadAnnouncements: async () => true,
      lastAnnouncement: async () => state.last,
      forgetAnnouncement: async () => void (state.last = undefined),
      publishWork: async (work) => state.work.push(work),
    };
    const nextSyncs = new NextSyncs(streams, state.timers);
    const announce = (body) => {
      state.last = body;
      return nextSyncs.onAnnouncement({ subject: 'freshet.schedule.secretsync.shop.db', data: encode(body) });
    };
    return Object.assign(state, { nextSyncs, announce, jobIds: () => [...state.timers.jobs.keys()] });
  }

  test('a timer follows its announcements', async () => {
    const state = setUp();
    const [first, second] = [Date.now() + 60_000, Date.now() + 120_000];
    await state.announce({ uid: 'u', at: first });
    await state.announce({ uid: 'u', at: second, replaces: first });
    await state.announce({ uid: 'u', at: second, replaces: second });
    expect(state.jobIds()).toEqual([`sync-u-${second}`]);
    await state.announce({ uid: 'u', replaces: second, deleted: true });
    expect([state.jobIds(), state.last]).toEqual([[], undefined]);
  });

  test.for([
    ['no hints', undefined, {}],
    ['hints that the scheduler does not know', { novel: [1] }, { novel: [1] }],
    ['hints that are no object', 'text', {}],
    ['hints that name another lane', { lane: 'requested' }, {}],
  ])('an announcement with %s leads to due work', async ([, hints, passedOn]) => {
    const { announce, nextSyncs, timers, work } = setUp();
    await announce({ uid: 'u', at: 1, hints });
    await nextSyncs.onTimer(dueTimerIn(JSON.parse(JSON.stringify(timers.jobs.get('sync-u-1'))), 1));
    expect(work).toEqual([{ ...passedOn, lane: 'due', object }]);
  });

  test.for([
    ['is unchanged', { uid: 'u', at: 1 }, ['sync-u-1']],
    ['was synced twice', { uid: 'u', at: 3, replaces: 2 }, []],
    ['was synced and deleted', { uid: 'u', replaces: 2, deleted: true }, []],
    ['was recreated', { uid: 'v', at: 1 }, []],
    ['was deleted long ago', undefined, []],
  ])('the clean-up, for an object that %s while the scheduler was down', async ([, last, left]) => {
    const state = setUp();
    await state.announce({ uid: 'u', at: 1 });
    state.last = last;
    await state.nextSyncs.removeStaleTimers();
    expect(state.jobIds()).toEqual(left);
  });

  test('the clean-up keeps a timer that is announced again while it runs', async () => {
    const state = setUp();
    await state.announce({ uid: 'u', at: 1 });
    state.last = undefined;
    state.timers.remove = async (timer) => {
      await state.announce({ uid: 'u', at: 1 });
      state.timers.jobs.delete(jobIdOf(timer));
    };
    expect(await state.nextSyncs.removeStaleTimers()).toBe(0);
    expect(state.jobIds()).toEqual(['sync-u-1']);
  });
});
