import { ApiProxy, isWatch } from '@freshet/harness/api-proxy';
import { startVaultProxy } from '@freshet/harness/vault-proxy';
import { until } from '@freshet/sandbox';
import { createObjects, fillVault } from '../population.ts';
import { onStage } from '../stage.ts';

const OBJECTS = 20;
const INTERVAL = '8s';

const COUNT = { compare: 'none', inEveryRun: true };

export const figures = {
  reads: { title: 'Backend reads for one sync of three properties', ...COUNT, atMost: 1, atLeast: 1 },
  readsAtRestart: {
    title: 'Backend reads after a restart of all services, NATS and Redis',
    ...COUNT,
    atMost: 0,
  },
  pollRequests: { title: 'API requests for a poll that finds no change', ...COUNT, atMost: 2 },
  pollWrites: { title: 'Of those, writes', ...COUNT, atMost: 1, atLeast: 1 },
};

/** These go on at a fixed rate, however many objects there are. */
const isUpkeep = (request) => isWatch(request) || /\/leases\/|limit=1$/.test(request.url);

async function count(stage) {
  const { world } = stage;
  const closers = [];
  const [api, vault] = [
    await ApiProxy.start(world),
    await startVaultProxy(world, (close) => closers.push(close)),
  ];
  const t = await stage.tenant();
  await t.patch('SecretBackend', 'vault', { spec: { vault: { server: vault.url } } });
  const names = await fillVault(stage, OBJECTS);
  const reads = () => vault.count('/v1/secret/data/');
  const start = () => stage.start(undefined, { KUBECONFIG: api.kubeconfig });

  await start();
  await createObjects(t, names);
  await stage.written(t, OBJECTS);
  const firstReads = reads();

  await world.stopServices('SIGTERM');
  for (const { program } of [world.servers.nats, world.servers.redis])
    await program.stop('SIGTERM').then(() => program.start());
  await start();
  await until('the bench is connected again', () => world.bus.connected);
  await t.settled();
  const readsAtRestart = reads() - firstReads;

  const polls = (round) =>
    until('all have synced', () => names.every((name) => t.events('unchanged', name).length >= round)).then(
      () => stage.drained(),
    );
  await createObjects(t, names, { refresh: { interval: INTERVAL } });
  await polls(1);
  const from = api.requests.length;
  await polls(2);
  const requests = api.requests.slice(from).filter((request) => !isUpkeep(request));

  for (const close of [...closers, () => api.close()]) close();
  return {
    reads: { freshet: firstReads / OBJECTS },
    readsAtRestart: { freshet: readsAtRestart },
    pollRequests: { freshet: requests.length / OBJECTS },
    pollWrites: { freshet: requests.filter(({ method }) => method !== 'GET').length / OBJECTS },
  };
}

export async function* measure(runs) {
  for (let run = 0; run < runs; run++) yield await onStage(count);
}
