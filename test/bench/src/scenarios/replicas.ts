import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { sleep } from '@freshet/runtime';
import { inParallel, numbered, Stage } from '../stage.ts';

const LATENCY_MS = 500;
/** Low enough that the backend is the limit, and not the processors that all servers share. */
const CONCURRENCY = 2;
const OBJECTS = 200;

export const figures = {
  throughput: {
    title: 'Syncs a second by 4 syncers, against 1, on a backend that takes 500 ms',
    atLeast: 3,
  },
};

export async function* measure(runs) {
  const stage = await Stage.start();
  const { world } = stage;
  const t = await stage.tenant();
  await stage.start();
  t.driver.set('k', { data: { a: '1' } });
  await inParallel(numbered(OBJECTS), (name) => t.sync(name, fromDriver('k', NEVER)));
  await stage.written(t, OBJECTS);

  // Each read gives a new value, so each sync writes its Secret.
  t.driver.set('k', () => sleep(LATENCY_MS).then(() => ({ data: { a: crypto.randomUUID() } })));
  let rounds = 1;
  const throughputOf = async (syncers) => {
    await world.stopServices('SIGTERM', ['syncer']);
    await stage.start(Array(syncers).fill('syncer'), { FRESHET_CONCURRENCY: `${CONCURRENCY}` });
    const began = performance.now();
    await world.requeue({ namespace: t.namespace, backend: 'driver' });
    await stage.written(t, OBJECTS * ++rounds);
    return OBJECTS / ((performance.now() - began) / 1000);
  };
  for (let run = 0; run < runs; run++)
    yield { throughput: { baseline: await throughputOf(1), freshet: await throughputOf(4) } };
  await stage.close();
}
