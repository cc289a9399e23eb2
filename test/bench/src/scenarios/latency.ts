import { fromDriver, fromSecret, NEVER } from '@freshet/harness/tenant';
import { iso } from '@freshet/harness/world';
import { sleep } from '@freshet/runtime';
import { applySecret } from '../floors/secret.ts';
import { bareLateness } from '../floors/timers.ts';
import { readEntry, writeEntry } from '../floors/vault.ts';
import { createObjects, fillVault } from '../population.ts';
import { QUIET_MS, Stopwatch, watchSecrets } from '../secret-watch.ts';
import { numbered, Stage } from '../stage.ts';
import { median, percentile } from '../statistics.ts';

const SAMPLES = 100;
const WARM_UP = 20;
const TIMERS_APART_MS = 53;

export const figures = {
  chain: { title: 'A change through four Secrets, against a bare relay: median', unit: 'ms', atMost: 3 },
  chainTail: { title: 'Its p99, against its median', unit: 'ms', atMost: 3 },
  requeue: {
    title: 'Requeue to Secret written, against one read and one write: median',
    unit: 'ms',
    atMost: 5,
  },
  lateness: {
    title: "Lateness of a timed request's read, against a bare BullMQ job: p99",
    unit: 'ms',
    compare: 'difference',
    atMost: 50,
  },
};

/** Takes the two in turn, so that a slow moment of the machine falls on both. */
async function alternate(freshet, baseline) {
  const times = { freshet: [], baseline: [] };
  for (let sample = -WARM_UP; sample < SAMPLES; sample++) {
    for (const [name, take] of Object.entries({ freshet, baseline })) {
      const ms = await take(sample + WARM_UP);
      if (sample >= 0) times[name].push(ms);
      await sleep(QUIET_MS);
    }
  }
  return times;
}

async function chains(stage) {
  const [t, bare] = [await stage.tenant(), await stage.tenant()];
  const links = numbered(4, 'link');
  await t.secret(links[0], { a: 'first' });
  for (const [index, name] of links.slice(1).entries()) await t.synced(name, fromSecret(links[index]));
  const stopRelay = await watchSecrets(bare, (name, data) => {
    const next = links.includes(name) && links[links.indexOf(name) + 1];
    if (next) void applySecret(stage.world.kube, { namespace: bare.namespace, name: next }, data);
  });

  const stopwatches = [await Stopwatch.start(t), await Stopwatch.start(bare)];
  const change = (tenant, index) => () =>
    stopwatches[index].time(links.at(-1), () => tenant.secret(links[0], { a: crypto.randomUUID() }));
  const times = await alternate(change(t, 0), change(bare, 1));
  for (const stop of [stopRelay, ...stopwatches.map((stopwatch) => stopwatch.stop)]) stop();
  return times;
}

async function requeues(stage) {
  const { world } = stage;
  const t = await stage.tenant();
  // Several, since a burst for one object is slowed down on purpose.
  const names = await fillVault(stage, 20);
  await createObjects(t, names, NEVER);
  await stage.written(t, names.length);

  const stopwatch = await Stopwatch.start(t);
  const afterRotation = (time) => async (sample) => {
    const name = names[sample % names.length];
    await writeEntry(world.vault, name);
    return time(name);
  };
  const bare = { namespace: t.namespace, name: 'bare' };
  const times = await alternate(
    afterRotation((name) => stopwatch.time(name, () => t.requeue(name))),
    afterRotation((name) =>
      stopwatch.time('bare', async () => applySecret(world.kube, bare, await readEntry(world.vault, name))),
    ),
  );
  stopwatch.stop();
  return times;
}

async function timedRequests(stage) {
  const t = await stage.tenant();
  const names = numbered(SAMPLES);
  for (const name of names) t.driver.set(name, { data: { a: '1' } });
  await Promise.all(names.map((name) => t.sync(name, fromDriver(name, NEVER))));
  await stage.written(t, names.length);

  const schedule = () => names.map((_name, index) => Date.now() + 1500 + index * TIMERS_APART_MS);
  const times = schedule();
  for (const [index, name] of names.entries()) await t.requeue(name, { at: iso(times[index]) });
  const freshet = [];
  for (const [index, name] of names.entries()) freshet.push((await t.read(name, 2)).at - times[index]);
  return { freshet, baseline: await bareLateness(stage.world.servers.redis, schedule()) };
}

const summed = ({ freshet, baseline }, percent) => ({
  freshet: percentile(freshet, percent),
  baseline: percentile(baseline, percent),
});

export async function* measure(runs) {
  const stage = await Stage.start();
  await stage.start();
  for (let run = 0; run < runs; run++) {
    const chain = await chains(stage);
    yield {
      details: {
        tails: [chain.freshet, chain.baseline].map((times) =>
          [90, 99, 100].map((percent) => percentile(times, percent)),
        ),
      },
      chain: summed(chain, 50),
      chainTail: { freshet: percentile(chain.freshet, 99), baseline: median(chain.freshet) },
      requeue: summed(await requeues(stage), 50),
      lateness: summed(await timedRequests(stage), 99),
    };
  }
  await stage.close();
}
