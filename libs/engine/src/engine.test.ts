import { PRIORITY, WorkQueue } from '@freshet/queue';
import { ManualClock } from '@freshet/runtime/manual-clock';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from './engine.ts';

/**
 * Two replicas that share their locks, and a kind whose objects are counters: `wanted` is the spec, and `saved` the
 * status. Each stage takes 10 ms, and fails if it is next in `faults`.
 */
function setUp(faults = []) {
  const clock = new ManualClock();
  const [wanted, saved, notBefore] = [new Map(), new Map(), new Map()];
  const [stages, told, overlaps] = [[], [], []];
  const [held, acting] = [new Set(), new Set()];
  const stage = async (name) => {
    stages.push(name);
    await clock.sleep(10);
    if (faults[0] === name) throw new Error(`${faults.shift()} failed`);
  };

  const kind = {
    jobOf: ({ name, lane = 0 }) => ({
      id: `${lane} ${name}`,
      namespace: 'a',
      priority: PRIORITY.normal,
      since: 0,
    }),
    lockOf: ({ name }) => ({ namespace: 'a', name }),
    load: ({ name }) => stage('load').then(() => ({ name, value: wanted.get(name), seen: saved.get(name) })),
    decide({ name, value, seen }, now) {
      if (value === seen) return { action: 'nothing' };
      const ms = (notBefore.get(name) ?? 0) - now;
      return ms > 0 ? { action: 'wait', ms } : { action: 'sync', name, value };
    },
    async act({ name, value }) {
      if (acting.has(name)) overlaps.push(name);
      acting.add(name);
      await stage('act').finally(() => acting.delete(name));
      const save = () => stage('save').then(() => (saved.set(name, value), 'done'));
      return { notices: [{ id: `${name}=${value}` }], save };
    },
  };
  const tools = {
    clock,
    reporter: { publish: ({ id }) => stage('publish').then(() => told.push(id)) },
    locks: {
      tryAcquire: async ({ name }) =>
        held.has(name) ? undefined : held.add(name) && { held: true, release: async () => held.delete(name) },
    },
  };
  const options = { workers: 2, clock, log: { error() {} }, stopping: new AbortController().signal };
  const replicas = [0, 1].map(() => new Engine(new WorkQueue(options), tools));

  const submit = async (work, replica = 0) => {
    const disposition = replicas[replica].submit(kind, work);
    await clock.advance(100);
    return disposition;
  };
  /** As a broker does: again and again, to either replica, until it is done. */
  const deliver = async (work, replica = 0) => {
    const disposition = await replicas[replica].submit(kind, work);
    if (disposition !== 'done') clock.after(disposition.againInMs + 1, () => void deliver(work, 1 - replica));
  };
  return { clock, wanted, saved, notBefore, stages, told, overlaps, held, submit, deliver };
}

test('the state is saved after the notices, and work that is delivered again does nothing', async () => {
  const { wanted, stages, submit } = setUp();
  wanted.set('db', 1);
  expect([await submit({ name: 'db' }), await submit({ name: 'db' })]).toEqual(['done', 'done']);
  expect(stages).toEqual(['load', 'act', 'publish', 'save', 'load']);
});

test('work that is early goes back until its time, and holds no lock meanwhile', async () => {
  const { clock, wanted, notBefore, stages, held, submit } = setUp();
  wanted.set('db', 1);
  notBefore.set('db', clock.now() + 5010);
  expect(await submit({ name: 'db' })).toEqual({ againInMs: 5000 });
  expect([stages, held.size]).toEqual([['load'], 0]);
});

test('an object that another holds is not even loaded', async () => {
  const { stages, held, submit } = setUp();
  held.add('db');
  expect(await submit({ name: 'db' })).toHaveProperty('againInMs');
  expect([stages, held.size]).toEqual([[], 1]);
});

test.for(['load', 'act', 'publish', 'save'])(
  'a failure to %s frees the lock, and is retried',
  async (fault) => {
    const { wanted, saved, stages, held, submit } = setUp([fault]);
    wanted.set('db', 1);
    expect(await submit({ name: 'db' })).toHaveProperty('againInMs');
    expect([stages.at(-1), held.size, saved.size]).toEqual([fault, 0, 0]);
    expect([await submit({ name: 'db' }), saved.get('db')]).toEqual(['done', 1]);
  },
);

test('no change is lost or goes untold, and no two replicas act on one object, whatever fails', async () => {
  const change = fc.record({
    name: fc.constantFrom('a', 'b', 'c'),
    lane: fc.nat(2),
    replica: fc.nat(1),
    afterMs: fc.nat(50),
  });
  const faults = fc.array(fc.constantFrom('load', 'act', 'publish', 'save'), { maxLength: 8 });
  const property = fc.asyncProperty(
    fc.array(change, { minLength: 1, maxLength: 20 }),
    faults,
    async (changes, failing) => {
      const { clock, wanted, saved, told, overlaps, held, deliver } = setUp([...failing]);
      for (const [value, { replica, afterMs, ...work }] of changes.entries()) {
        wanted.set(work.name, value);
        void deliver(work, replica);
        await clock.advance(afterMs);
      }
      await clock.advance(10 * 60_000);
      expect(saved).toEqual(wanted);
      for (const [name, value] of wanted) expect(told).toContain(`${name}=${value}`);
      expect([overlaps, held.size]).toEqual([[], 0]);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 100 });
});
