/** One run of the scenario `mounts`, in a node's network. It prints its result as JSON. */
import { appSpec, seenBy } from '@freshet/harness/node/app';
import { isReady, Node, NODE_NAME } from '@freshet/harness/node/node';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { sleep } from '@freshet/runtime';
import { until } from '@freshet/sandbox';
import { numbered, onStage, TIMEOUT_MS } from './stage.ts';
import { median } from './statistics.ts';

const PODS = 5;
const LOOK_EVERY_MS = 10;
/** Each Pod's change comes this long after the last one's, so that they meet a kubelet's round at different points. */
const APART_MS = 6000;

async function startPod(tenant, name, refreshMounts) {
  const { world } = tenant;
  tenant.driver.set(name, { data: { password: 'old' } });
  await tenant.synced(name, fromDriver(name, { ...NEVER, delivery: { refreshMounts } }));
  const metadata = { namespace: tenant.namespace, name };
  const pod = await world.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { ...appSpec({ mount: name }), nodeName: NODE_NAME },
  });
  return until(`${name} runs`, () => world.get(pod).then((now) => isReady(now) && now), TIMEOUT_MS);
}

async function delayOf(tenant, pod, index) {
  await sleep((index + 1) * APART_MS);
  const { name } = pod.metadata;
  tenant.driver.set(name, { data: { password: 'new' } });
  const began = performance.now();
  await tenant.requeue(name);
  const isChanged = async () => (await seenBy(pod, '/file/password')) === 'new';
  while (!(await isChanged())) await sleep(Math.max(LOOK_EVERY_MS, (performance.now() - began) / 50));
  return performance.now() - began;
}

const result = await onStage(async (stage) => {
  const { group, servers } = stage.world.sandbox;
  await Promise.all([Node.start(group, servers.kubernetes), stage.start()]);
  const tenant = await stage.tenant();
  const medianWith = async (refreshMounts) => {
    const pods = await Promise.all(
      numbered(PODS, `refresh-${refreshMounts}`).map((name) => startPod(tenant, name, refreshMounts)),
    );
    return median(await Promise.all(pods.map((pod, index) => delayOf(tenant, pod, index))));
  };
  const [freshet, baseline] = await Promise.all([true, false].map(medianWith));
  return { freshet, baseline };
});
console.log(JSON.stringify(result));
