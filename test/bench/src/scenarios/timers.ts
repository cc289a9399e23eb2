import { pendingRequests, QUEUES, STREAMS } from '@freshet/bus';
import { iso } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { inParallel, numbered, onStage, TIMEOUT_MS } from '../stage.ts';

const TIMERS = numbered(20_000, 'timer');
const DAY_MS = 86_400_000;

export const figures = {
  move: { title: 'Moving each of 20,000 pending timers, against setting them', unit: 's', atMost: 2 },
};

export async function* measure(runs) {
  for (let run = 0; run < runs; run++) yield await onStage(setAndMove);
}

async function setAndMove(stage) {
  const { world } = stage;
  const { manager } = world.bus;
  await stage.start(['scheduler', 'scheduler']);
  const areTakenUp = async () =>
    (await manager.streams.info(STREAMS.requeue.name)).state.messages === 0 &&
    (await manager.consumers.info(QUEUES.timers.stream, QUEUES.timers.consumer)).num_pending === 0;

  const secondsToSet = async (at) => {
    const start = performance.now();
    await inParallel(TIMERS, (timerId) => world.requeue({ id: timerId, timerId, at: iso(at) }));
    await until('all are taken up', areTakenUp, TIMEOUT_MS, 100);
    const seconds = (performance.now() - start) / 1000;
    const pending = await pendingRequests(world.bus);
    if (pending.length !== TIMERS.length || pending.some((request) => request.at !== at))
      throw new Error('the pending requests are not the ones that were last sent');
    return seconds;
  };
  const baseline = await secondsToSet(Date.now() + DAY_MS);
  return { move: { baseline, freshet: await secondsToSet(Date.now() + 2 * DAY_MS) } };
}
