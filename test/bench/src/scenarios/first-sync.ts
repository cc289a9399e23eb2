import { fork } from 'node:child_process';
import { createObjects, fillVault, syncNewObjects } from '../population.ts';
import { cpuMilliseconds } from '../resources.ts';
import { AT_ONCE, onStage } from '../stage.ts';

const OBJECTS = 1000;

export const figures = {
  time: { title: '1,000 new objects, against a warm bare loop', unit: 's', atMost: 2.5 },
  apiServer: { title: "The API server's processor time for each of them", unit: 'ms' },
  services: { title: "That of Freshet's services, against the bare loop's own", unit: 'ms' },
  memory: { title: 'Peak memory of the three services', unit: 'MB', compare: 'none', atMost: 450 },
};

function ask(child, message) {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error('The bare loop has failed'));
    child.once('exit', fail).once('message', (reply) => {
      child.off('exit', fail);
      resolve(reply);
    });
    child.send(message);
  });
}

async function timeBareLoop(stage, loop) {
  const { vault, servers, sandbox } = stage.world;
  await createObjects(await stage.tenant(), await fillVault(stage, OBJECTS));
  const before = cpuMilliseconds(servers.kubernetes.apiServer);
  const result = await ask(loop, {
    kubeconfig: sandbox.env.KUBECONFIG,
    vault: { url: vault.url, rootToken: vault.rootToken },
    atOnce: AT_ONCE,
  });
  return { ...result, apiServer: (cpuMilliseconds(servers.kubernetes.apiServer) - before) / OBJECTS };
}

export async function* measure(runs) {
  const loop = fork(`${import.meta.dirname}/bare-loop.mjs`, { env: {} });
  const bareLoop = () => onStage((stage) => timeBareLoop(stage, loop));
  // The loop stands for the floor, so an untimed pass compiles its code first. That pass has servers of its own,
  // which leaves the timed passes with servers that are as new as Freshet's.
  await bareLoop();
  for (let run = 0; run < runs; run++) {
    const floor = await bareLoop();
    const { seconds, totalMegabytes, megabytes, cpu } = await onStage(async (stage) =>
      syncNewObjects(stage, await fillVault(stage, OBJECTS)),
    );
    yield {
      time: { freshet: seconds, baseline: floor.seconds },
      apiServer: { freshet: cpu['kube-apiserver'], baseline: floor.apiServer },
      services: { freshet: cpu.watcher + cpu.scheduler + cpu.syncer, baseline: floor.cpu },
      memory: { freshet: totalMegabytes },
      details: { megabytes, cpu },
    };
  }
  loop.kill();
}
