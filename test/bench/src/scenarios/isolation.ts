import { until } from '@freshet/sandbox';
import { createObjects, fillVault } from '../population.ts';
import { timeFirstSyncs } from '../secret-watch.ts';
import { inParallel, numbered, onStage, TIMEOUT_MS } from '../stage.ts';
import { median } from '../statistics.ts';

const SAMPLES = 10;

export const figures = {
  hung: {
    title: 'Slowest first sync beside 200 objects on a hung backend, and idle',
    unit: 'ms',
    compare: 'none',
    atMost: 1000,
  },
  tenant: {
    title: "First sync behind another tenant's 3,000 new objects, against an idle one: median",
    unit: 'ms',
  },
};

async function besideHungBackend(stage, t) {
  await t.backend('hung', { driver: { url: t.driver.url } });
  t.driver.set('hung', () => new Promise(() => {}));
  await inParallel(numbered(200), (name) => t.sync(name, { sources: [{ backend: 'hung', key: 'hung' }] }));
  const times = await timeFirstSyncs(t, SAMPLES);
  await t.close();
  await stage.drained();
  return times;
}

async function behindAnotherTenant(stage, t) {
  const { world } = stage;
  await world.stopServices('SIGTERM', ['syncer']);
  await createObjects(await stage.tenant(), await fillVault(stage, 3000));
  await stage.start(['syncer']);
  await until('the syncer is at work', () => world.metric('freshet_syncs_total'), TIMEOUT_MS);
  const times = await timeFirstSyncs(t, SAMPLES);
  if ((await world.metric('freshet_secretsyncs', 'Pending')) < 1000)
    throw new Error('the backlog ran out too soon');
  return times;
}

export async function* measure(runs) {
  for (let run = 0; run < runs; run++) {
    yield await onStage(async (stage) => {
      const t = await stage.tenant();
      await stage.start();
      await timeFirstSyncs(t, SAMPLES);
      const idle = await timeFirstSyncs(t, SAMPLES);
      const hung = await besideHungBackend(stage, await stage.tenant());
      return {
        hung: { freshet: Math.max(...hung), baseline: Math.max(...idle) },
        tenant: { freshet: median(await behindAnotherTenant(stage, t)), baseline: median(idle) },
      };
    });
  }
}
