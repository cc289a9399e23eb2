import { fromVault } from '@freshet/harness/tenant';
import { until } from '@freshet/sandbox';
import { createObjects, fillVault } from '../population.ts';
import { timeFirstSyncs } from '../secret-watch.ts';
import { TIMEOUT_MS, Stage } from '../stage.ts';
import { median } from '../statistics.ts';

const DUE = 5000;
/** More than are to be due, as some have always just had their turn. */
const POLLED = 6000;
const SAMPLES = 30;

export const figures = {
  firstSync: {
    title: 'First sync while 5,000 polls are due, against an idle one: median',
    unit: 'ms',
    atMost: 10,
  },
};

export async function* measure(runs) {
  const stage = await Stage.start();
  const { world } = stage;
  const t = await stage.tenant();
  await stage.start();
  const names = await fillVault(stage, POLLED);
  const spec = fromVault(`secret/${names[0]}`);
  await timeFirstSyncs(t, SAMPLES, spec);
  const idle = [];
  for (let run = 0; run < runs; run++) idle.push(median(await timeFirstSyncs(t, SAMPLES, spec)));

  // No syncer keeps up with this interval, so the backlog lasts. The new objects have the same tenant and backend.
  await world.stopServices('SIGTERM', ['syncer']);
  await createObjects(t, names, { refresh: { interval: '1s' } });
  await stage.start(['syncer']);
  await until(
    'all are synced',
    async () => (await world.metric('freshet_secretsyncs', 'Pending')) === 0,
    TIMEOUT_MS,
  );

  const due = async () => {
    const { num_pending, num_ack_pending } = await world.bus.manager.consumers.info(
      'FRESHET_WORK',
      'syncer-due',
    );
    return num_pending + num_ack_pending;
  };
  for (const baseline of idle) {
    await until(`${DUE} polls are due`, async () => (await due()) >= DUE, TIMEOUT_MS);
    const freshet = median(await timeFirstSyncs(t, SAMPLES, spec));
    if ((await due()) < DUE) throw new Error('the backlog ran out too soon');
    yield { firstSync: { freshet, baseline } };
  }
  await stage.close();
}
