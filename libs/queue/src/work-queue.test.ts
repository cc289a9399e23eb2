import { ManualClock } from '@freshet/runtime/manual-clock';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRIORITY } from './job.ts';
import { WorkQueue } from './work-queue.ts';

const HANGS = 1e9;

/** A queue between a broker that redelivers what is not done, and backends that count their open requests. */
function setUp({ workers = 4, backends = {}, ...options } = {}) {
  const clock = new ManualClock();
  const stopping = new AbortController();
  const [starts, done, deferred, errors] = [[], [], [], []];
  const pending = new Map();
  const loadOf = ({ key }) => ({ capacity: backends[key] ?? Infinity, pending: pending.get(key) ?? 0 });
  const queue = new WorkQueue({
    workers,
    clock,
    loadOf,
    stopping: stopping.signal,
    log: { error: ({ error }) => errors.push(error) },
    onDeferred: (cause) => deferred.push(cause),
    ...options,
  });
  let count = 0;
  const peaks = new Map();

  const add = ({
    namespace = 'a',
    priority = PRIORITY.normal,
    backend,
    readMs = 0,
    writeMs = 10,
    ...rest
  }) => {
    const { id = `${namespace}-${count}`, results = [] } = rest;
    const hints = backend ? [{ key: backend, version: '1' }] : [];
    const job = { id, namespace, priority, since: count++, backends: hints };
    const task = async () => {
      starts.push({ ...job, at: clock.monotonic() });
      if (backend) {
        pending.set(backend, (pending.get(backend) ?? 0) + 1);
        peaks.set(backend, Math.max(peaks.get(backend) ?? 0, pending.get(backend)));
        await clock.sleep(readMs);
        pending.set(backend, pending.get(backend) - 1);
      }
      await clock.sleep(writeMs);
      const result = results.shift() ?? 'done';
      if (result === 'throw') throw new Error('it failed');
      return result;
    };
    const deliver = async () => {
      const disposition = await queue.run(job, task);
      if (disposition === 'done') done.push(id);
      else clock.after(disposition.againInMs + 1, () => void deliver());
    };
    void deliver();
  };
  const addMany = (many, job) => Array.from({ length: many }, () => add(job));
  const startsIn = (namespace) => starts.filter((start) => start.namespace === namespace);
  return { clock, queue, stopping, add, addMany, starts, startsIn, done, deferred, errors, peaks };
}

describe('order', () => {
  test('urgent work goes first, and routine work is not starved', async () => {
    const { clock, add, addMany, starts } = setUp({ workers: 1 });
    add({});
    addMany(20, { priority: PRIORITY.low });
    addMany(20, { priority: PRIORITY.high });
    await clock.advance(165);
    expect(starts.map(({ priority }) => priority).join('')).toBe('10000002000000020');
  });

  test.for([
    ['one namespace', 500, PRIORITY.normal, 12],
    ['a short batch of routine work', 50, PRIORITY.low, 12],
    ['a backlog of routine work', 500, PRIORITY.low, 4],
  ])('%s, with %i jobs of priority %i, gets %i of 16 workers', async ([, jobs, priority, workers]) => {
    const { clock, addMany, starts } = setUp({ workers: 16 });
    addMany(jobs, { priority });
    await clock.advance(25);
    expect(starts.filter(({ at }) => at === starts.at(-1).at)).toHaveLength(workers);
  });

  test('a newer job replaces a waiting one with the same id, and takes its place', async () => {
    const { clock, queue } = setUp({ workers: 1 });
    const ran = [];
    const run = (id, since) =>
      queue.run({ id, since, namespace: 'a', priority: PRIORITY.normal }, async () => {
        ran.push(`${id}${since}`);
        return 'done';
      });
    const dispositions = Promise.all([run('a', 1), run('b', 2), run('c', 3), run('b', 4), run('b', 2)]);
    await clock.advance();
    expect(ran).toEqual(['a1', 'b4', 'c3']);
    expect((await dispositions).map((each) => each === 'done')).toEqual([true, false, true, true, false]);
  });
});

describe('trouble stays where it is', () => {
  test('a hung backend gets its limit of jobs, and delays no other', async () => {
    const { clock, add, addMany, startsIn, done, deferred } = setUp({ workers: 8, backends: { hung: 3 } });
    for (const namespace of ['a', 'b', 'c']) addMany(100, { namespace, backend: 'hung', readMs: HANGS });
    await clock.advance(6000);
    add({ id: 'sound', backend: 'sound' });
    await clock.advance(10);
    expect(done).toEqual(['sound']);
    expect(['a', 'b', 'c'].flatMap(startsIn)).toHaveLength(4);
    expect(new Set(deferred)).toEqual(new Set(['backend']));
  });

  test('more hung backends than workers delay no other, in the same namespace either', async () => {
    const { clock, add, addMany, done } = setUp();
    for (let index = 0; index < 40; index++) addMany(4, { backend: `hung-${index}`, readMs: HANGS });
    await clock.advance(1000);
    add({ id: 'sound', backend: 'sound' });
    await clock.advance(10);
    expect(done).toEqual(['sound']);
  });

  test('hung writes give up their workers, and their slots at a backend that others share', async () => {
    const { clock, add, addMany, starts, done } = setUp({ workers: 8, backends: { shared: 4 } });
    const job = { priority: PRIORITY.low, backend: 'shared' };
    for (const namespace of ['a', 'b', 'c']) addMany(100, { ...job, namespace, writeMs: HANGS });
    await clock.advance(1000);
    for (let round = 1; round <= 20; round++) {
      add({ ...job, namespace: 'fine' });
      await clock.advance(1100);
      expect(done).toHaveLength(round);
    }
    expect(starts).toHaveLength(20 + 3 * 8);
  });

  test('routine work gets a shared backend before urgent work whose writes hang', async () => {
    const { clock, addMany, done } = setUp({ workers: 32, backends: { shared: 4 } });
    for (const namespace of ['a', 'b', 'c'])
      addMany(40, { namespace, priority: PRIORITY.high, backend: 'shared', writeMs: HANGS });
    await clock.advance(3000);
    addMany(20, { namespace: 'sound', priority: PRIORITY.low, backend: 'shared' });
    await clock.advance(1500);
    expect(done).toHaveLength(20);
  });

  test('the jobs that hang at once are bounded, however many namespaces have them', async () => {
    const { clock, addMany, starts } = setUp({ workers: 8 });
    for (let index = 0; index < 20; index++) addMany(10, { namespace: `n${index}`, writeMs: HANGS });
    await clock.advance(20_000);
    expect(starts.length).toBeGreaterThan(20);
    expect(starts.length).toBeLessThanOrEqual(8 * 6);
  });

  test("what is beyond a flow's room goes back to the broker, newest first and at a steady rate", async () => {
    const { clock, queue } = setUp({ workers: 1, maxWaiting: 4, overflowPerSecond: 10 });
    const delays = new Map();
    for (const since of [1, 9, 8, 7, 6, 5, 4]) {
      const job = { id: `${since}`, since, namespace: 'a', priority: PRIORITY.normal };
      void queue.run(job, () => new Promise(() => {})).then(({ againInMs }) => delays.set(since, againInMs));
    }
    await clock.advance();
    expect(Object.fromEntries(delays)).toEqual({ 9: 1000, 8: 1100, 7: 1200 });
  });
});

describe('results', () => {
  test('a job that keeps failing backs off, and a locked one comes back soon', async () => {
    const { clock, add, startsIn, errors } = setUp();
    add({ namespace: 'failing', results: Array(50).fill('throw') });
    add({ namespace: 'locked', results: Array(50).fill('locked') });
    await clock.advance(30_000);
    expect(startsIn('failing').length).toBeLessThan(10);
    expect(errors).toHaveLength(startsIn('failing').length);
    expect(startsIn('locked')).toHaveLength(51);
  });

  test('at a stop, running jobs finish and waiting ones go back', async () => {
    const { clock, queue, stopping } = setUp({ workers: 1 });
    const run = (id) =>
      queue.run({ id, since: 0, namespace: 'a', priority: 0 }, () => clock.sleep(10).then(() => 'done'));
    const dispositions = [run('running'), run('waiting')];
    stopping.abort();
    dispositions.push(run('late'));
    await clock.advance(10);
    expect(await Promise.all(dispositions)).toEqual(['done', { againInMs: 0 }, { againInMs: 0 }]);
  });
});

describe('properties', () => {
  const settings = { seed: 13, numRuns: 40 };
  const namespace = fc.constantFrom('a', 'b', 'c', 'd');

  test('no work is lost, none is done twice, and no backend gets more than its limit', async () => {
    const job = fc.record({
      namespace,
      priority: fc.constantFrom(0, 1, 2),
      backend: fc.constantFrom(undefined, 'x', 'y'),
      readMs: fc.constantFrom(0, 30, 1500),
      writeMs: fc.constantFrom(0, 30, 1500),
      results: fc.array(fc.constantFrom('throw', 'retry', 'locked', { againInMs: 700 }), { maxLength: 2 }),
      gapMs: fc.constantFrom(0, 0, 0, 200),
    });
    const limits = fc.record({ workers: fc.integer({ min: 1, max: 8 }), maxWaiting: fc.constantFrom(1, 8) });
    await fc.assert(
      fc.asyncProperty(limits, fc.array(job, { minLength: 10, maxLength: 30 }), async (options, jobs) => {
        const { clock, add, starts, done, peaks } = setUp({ ...options, backends: { x: 1, y: 3 } });
        for (const [index, { gapMs, results, ...rest }] of jobs.entries()) {
          add({ ...rest, id: `${index}`, results: [...results] });
          await clock.advance(gapMs);
        }
        await clock.advance(600_000);
        expect(done.map(Number).toSorted((a, b) => a - b)).toEqual([...jobs.keys()]);
        expect(starts).toHaveLength(jobs.reduce((sum, { results }) => sum + results.length + 1, 0));
        expect(peaks.get('x') ?? 0).toBeLessThanOrEqual(1);
        expect(peaks.get('y') ?? 0).toBeLessThanOrEqual(3);
      }),
      settings,
    );
  });

  test('a newcomer waits for no backlog: each other namespace starts at most one job before it', async () => {
    const backlog = fc.record({ namespace, size: fc.integer({ min: 1, max: 200 }), writeMs: fc.nat(3000) });
    const small = fc.integer({ min: 1, max: 8 });
    await fc.assert(
      fc.asyncProperty(
        fc.array(backlog, { minLength: 1, maxLength: 6 }),
        small,
        small,
        fc.nat(500),
        async (backlogs, workers, shared, arrivesAfter) => {
          const { clock, add, addMany, starts } = setUp({ workers, backends: { shared } });
          for (const { size, ...job } of backlogs) addMany(size, { ...job, backend: 'shared', readMs: 5 });
          await clock.advance(arrivesAfter);
          const before = starts.length;
          add({ namespace: 'new', backend: 'shared' });
          await clock.advance(4500);
          const later = starts.slice(before).map((start) => start.namespace);
          expect(later).toContain('new');
          const ahead = later.slice(0, later.indexOf('new'));
          expect(ahead).toEqual([...new Set(ahead)]);
        },
      ),
      settings,
    );
  });

  test('namespaces with backlogs get equal shares, whatever their sizes', async () => {
    const sizes = fc.array(fc.integer({ min: 40, max: 300 }), { minLength: 2, maxLength: 5 });
    await fc.assert(
      fc.asyncProperty(sizes, fc.integer({ min: 1, max: 6 }), async (backlogs, workers) => {
        const { clock, addMany, starts } = setUp({ workers, maxWaiting: 4096 });
        backlogs.forEach((size, index) => addMany(size, { namespace: `n${index}` }));
        await clock.advance(10);
        const before = starts.length;
        await clock.advance(100);
        const shares = backlogs.map(
          (_size, index) => starts.slice(before).filter((start) => start.namespace === `n${index}`).length,
        );
        // Shares differ by less than one worker, which does ten jobs in this time.
        expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(10);
        expect(Math.min(...shares)).toBeGreaterThan(0);
      }),
      settings,
    );
  });
});
