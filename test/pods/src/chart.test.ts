import { dirname } from 'node:path';
import { RunningConsole } from '@freshet/harness/console';
import { doctor, findings } from '@freshet/harness/doctor';
import { appSpec, seenBy } from '@freshet/harness/node/app';
import { freshetImage } from '@freshet/harness/node/images';
import { NODE_NAME } from '@freshet/harness/node/node';
import { shippedNodeVersion } from '@freshet/harness/node/programs';
import { Release } from '@freshet/harness/release';
import { tenantKubeconfig } from '@freshet/harness/rights';
import { iso, runFreshet } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { currentBuild, releasedBuild } from '@freshet/upgrade/builds';
import { RELEASES } from '@freshet/upgrade/releases';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Cluster } from './cluster.ts';
import { IMAGES, Install } from './install.ts';
import { startSecuredNats } from './secured-nats.ts';

const BUILDS = { released: releasedBuild(RELEASES.at(-1).commit), current: currentBuild };
const CURRENT = { chart: BUILDS.current.chart, tag: 'current', pods: 6 };

let cluster, install;

beforeAll(async () => {
  cluster = await Cluster.start();
  const { programs } = cluster.node;
  const images = [
    { tag: IMAGES.nats, programs: [programs['nats-server']] },
    { tag: IMAGES.redis, programs: [programs['redis-server'], programs['redis-cli']] },
    ...Object.entries(BUILDS).map(([tag, { executable }]) =>
      freshetImage(`${IMAGES.freshet}:${tag}`, dirname(dirname(executable)), programs.node),
    ),
  ];
  for (const image of images) await cluster.node.addImage(image);
  install = await Install.prepare(cluster, 'freshet', 'shop');
});

afterAll(async () => {
  install?.driver.close();
  await cluster?.close();
});

/**
 * Shows that a timed request which waits through a disruption is served, once and not early. Nobody knows how long
 * the disruption will take, so there is a request for every ten seconds, each for an object of its own.
 */
async function expectTimedRequestSurvives(subject, stem, disrupt) {
  const names = Array.from({ length: 24 }, (_, index) => `${stem}-${index}`);
  await Promise.all(names.map((name) => subject.sync(name, 'old')));
  const times = names.map((_, index) => Date.now() + (index + 2) * 10_000);
  for (const [index, name] of names.entries()) {
    subject.driver.set(name, { data: { password: 'new' } });
    await subject.requeue({ id: name, at: iso(times[index]) });
  }
  await disrupt();

  const next = times.findIndex((time) => time > Date.now());
  expect(next, 'a request is still pending').toBeGreaterThanOrEqual(0);
  for (const name of names.slice(0, next + 1)) await subject.holds(name, 'new');
  const reads = subject.driver.readsOf(names[next]);
  expect(reads.map(({ at }) => at >= times[next])).toEqual([false, true]);
  const isReadEarly = (name, index) =>
    subject.driver.readsOf(name).filter(({ at }) => at < times[index]).length > 1;
  expect(names.filter(isReadEarly), 'the disruption causes no read').toEqual([]);
}

const restartsIn = (pods) =>
  pods.flatMap(({ status }) => status.containerStatuses.map(({ restartCount }) => restartCount));

test('a timed request waits through a rolling upgrade from the last release', async () => {
  await install.deploy({ ...CURRENT, chart: BUILDS.released.chart, tag: 'released' });
  await expectTimedRequestSurvives(install, 'upgrade', () => install.deploy(CURRENT));
  expect(restartsIn(await cluster.pods('freshet'))).toEqual([0, 0, 0, 0, 0, 0]);
});

test("the services run on the image's Node, with a heap that follows their limit, and doctor finds nothing", async () => {
  const inPod = (...command) =>
    cluster.kubectl('exec', '-n', 'freshet', 'deployment/freshet-scheduler', '--', ...command);
  const facts =
    'JSON.stringify([process.versions.node, process.getuid(), v8.getHeapStatistics().heap_size_limit / 2 ** 20])';
  const [version, user, heapMiB] = JSON.parse(await inPod('node', '--print', facts));
  expect([version, user]).toEqual([shippedNodeVersion(), 65_532]);
  expect(heapMiB).toBeGreaterThanOrEqual(384);
  expect(heapMiB).toBeLessThan(512);
  expect(await inPod('freshet', 'doctor', '--only', 'redis,services')).not.toMatch(/^(warning|problem)/m);
  const outside = await freshet('doctor', '-n', 'freshet', '--only', 'cluster,crds,rights,pods', '--json');
  expect(JSON.parse(outside.stdout).findings.filter(({ result }) => result !== 'ok')).toEqual([]);
});

const freshet = (...args) => runFreshet(args, { KUBECONFIG: cluster.kubernetes.kubeconfig });

/** Changes a value at the source, and has the command bring it into the Secret. Resolves with its standard error. */
async function expectRequeueWaits(subject, name, KUBECONFIG, ...flags) {
  await subject.sync(name, 'old');
  subject.driver.set(name, { data: { password: 'new' } });
  const { code, stdout, stderr } = await runFreshet(['requeue', '--wait', ...flags], { KUBECONFIG });
  expect({ code, stdout, stderr }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/changed[^]*1 of 1 synced/),
    stderr,
  });
  const secret = await cluster.kubectl('get', 'secret', name, '-n', subject.tenant, '-o=json');
  expect(atob(JSON.parse(secret).data.password)).toBe('new');
  return stderr;
}

describe('requeue --wait with nothing but a kubeconfig', () => {
  beforeAll(() => install.deploy(CURRENT));

  // No annotation can ask for an id, so this goes through NATS.
  test('as an administrator', async () => {
    await expectRequeueWaits(install, 'admin', cluster.kubernetes.kubeconfig, '--id', 'admin');
    expect((await freshet('doctor', '--only', 'services')).code).toBe(0);
    // Only NATS has the event of a match.
    expect((await freshet('history', '--id', 'admin')).stdout).toMatch(/matched +id admin: 1 matched/);
  });

  test("the console reaches NATS with --install, also after NATS's Pod is replaced", async ({
    onTestFinished,
  }) => {
    const env = { KUBECONFIG: cluster.kubernetes.kubeconfig };
    const ui = await RunningConsole.start({ sandbox: cluster }, env, ['--install', 'freshet']);
    onTestFinished(() => ui.stop());
    const natsIs = (state) =>
      until(`NATS is ${state}`, async () => (await ui.get('session')).nats.state === state, 120_000);
    await install.sync('console', 'old');
    await natsIs('connected');
    await Promise.all([natsIs('lost'), cluster.kubectl('delete', 'pod', 'freshet-nats-0', '-n', 'freshet')]);
    await natsIs('connected');

    install.driver.set('console', { data: { password: 'new' } });
    expect(await ui.perform({ action: 'requeue', target: { id: 'console' } })).toMatchObject({ count: 1 });
    await install.holds('console', 'new');
    expect((await ui.get('history', { namespace: 'shop', name: 'console' })).source).toBe('nats');
  });

  test('as a tenant', async () => {
    const kubeconfig = await tenantKubeconfig(cluster.group, cluster.kubernetes, 'shop');
    expect(await expectRequeueWaits(install, 'tenant', kubeconfig, 'tenant')).toContain('by annotation');
    expect(await runFreshet(['history', 'tenant'], { KUBECONFIG: kubeconfig })).toEqual({
      code: 0,
      stdout: expect.stringMatching(/changed +shop\/tenant/),
      stderr: expect.stringContaining('only what Kubernetes Events and the status show'),
    });
  });

  test('a second install is chosen with --install, and reached with its TLS files', async ({
    onTestFinished,
  }) => {
    const nats = await startSecuredNats(cluster, 'secured');
    const release = new Release(cluster, 'secured');
    onTestFinished(() => release.helm(['uninstall', 'freshet']));
    // Its images do not exist, so only its NATS runs.
    await release.install({ nats, crds: { install: false }, redis: { external: { url: 'redis://unused' } } });
    const ask = (...flags) => freshet('requeue', '--id', 'db', '--in', '1h', ...flags);
    expect((await ask()).stderr).toContain('give --install freshet/freshet or secured/freshet');
    expect(await ask('--install', 'secured')).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('a timed request waits through a switch of topology, which causes no read', () => {
  beforeAll(() => install.deploy(CURRENT));

  test('to one process, which doctor and requeue find', async () => {
    const single = { ...CURRENT, pods: 4, flags: ['--set=topology=single'] };
    await expectTimedRequestSurvives(install, 'single', () => install.deploy(single));

    const inPod = ['exec', '-n', 'freshet', 'deployment/freshet-all', '--', 'freshet', 'doctor'];
    expect(await cluster.kubectl(...inPod, '--only', 'redis')).toMatch(/^ok +redis/m);
    const areas = ['-n', 'freshet', '--only', 'cluster,crds,rights,pods,nats,services'];
    expect(await doctor(areas, { KUBECONFIG: cluster.kubernetes.kubeconfig })).toEqual(findings(0));
    await expectRequeueWaits(install, 'found', cluster.kubernetes.kubeconfig, '--id', 'found');
    expect(restartsIn(await cluster.pods('freshet', 'app.kubernetes.io/component=all'))).toEqual([0]);
  });

  test('and back', async () => {
    await expectTimedRequestSurvives(install, 'separate', () => install.deploy(CURRENT));
    // No request is pending for this one, so it has only its first read and that of the requeue.
    expect(install.driver.readsOf('found')).toHaveLength(2);
  });
});

function deployment(name, uses) {
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'shop', name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: appSpec(uses) } },
  };
}

/** Resolves with the Deployment's only Pod. */
function sees(name, path, password, timeoutMs = 60_000) {
  const isSeen = async () => {
    const [pod, ...others] = await cluster.pods('shop', `app=${name}`);
    return others.length === 0 && (await seenBy(pod, path)) === password && pod;
  };
  return until(`${name} sees ${password} at ${path}`, isSeen, timeoutMs);
}

async function rotate(password) {
  install.driver.set('db', { data: { password } });
  await install.requeue({ id: 'db' });
  await install.holds('db', password);
}

test('a requeue through the gateway reaches a mounted file and an environment variable', async () => {
  await install.sync('db', 'one', { delivery: { refreshMounts: true, restartConsumers: true } });
  await cluster.apply(deployment('by-env', { env: 'db' }), deployment('by-file', { mount: 'db' }));
  await sees('by-env', '/env', 'one');
  const before = await sees('by-file', '/file/password', 'one');

  // A kubelet's own rounds are a minute apart, so they cannot explain both.
  for (const password of ['two', 'three']) {
    await rotate(password);
    const pod = await sees('by-file', '/file/password', password, 20_000);
    expect([pod.metadata.uid, restartsIn([pod])]).toEqual([before.metadata.uid, [0]]);
    await sees('by-env', '/env', password);
  }
});

test('verify names a rollout that cannot finish, and ends when it has', async () => {
  const [old] = await cluster.ready('shop', 1, { selector: 'app=by-env' });
  await until(
    'its start lies in an earlier second',
    () => Date.now() > Date.parse(old.status.containerStatuses[0].state.running.startedAt) + 1000,
  );
  await cluster.kubectl('cordon', NODE_NAME);
  await rotate('four');
  const stuck = await freshet('verify', '--id', 'db', '--timeout', '5s', '--json');
  expect([stuck.code, JSON.parse(stuck.stdout).behind]).toMatchObject([
    1,
    [{ kind: 'Deployment', name: 'by-env', reason: 'rollout unfinished', pods: [old.metadata.name] }],
  ]);

  await cluster.kubectl('uncordon', NODE_NAME);
  expect((await freshet('verify', '--id', 'db', '--timeout', '2m')).code).toBe(0);
  await sees('by-env', '/env', 'four', 0);
  await sees('by-file', '/file/password', 'four');
});

test('a timed request waits through the loss of the NATS and Redis Pods', async () => {
  await expectTimedRequestSurvives(install, 'loss', () => install.lose('freshet-nats-0', 'freshet-redis-0'));
});

test('the highly available values come up, and carry a timed request through the loss of a NATS and the primary Redis', async ({
  onTestFinished,
}) => {
  await cluster.kubectl('delete', 'secretsyncs', '-n', 'shop', '--all', '--wait=false');
  await install.release.helm(['uninstall', 'freshet']);
  const replicated = await Install.prepare(cluster, 'replicated', 'bank');
  onTestFinished(() => replicated.driver.close());
  // The CRDs have stayed.
  const flags = [`--values=${CURRENT.chart}/values-ha.yaml`, '--set=crds.install=false'];
  await replicated.deploy({ ...CURRENT, pods: 14, flags });
  await expectRequeueWaits(replicated, 'admin', cluster.kubernetes.kubeconfig, '--id', 'admin');
  await expectTimedRequestSurvives(replicated, 'loss', () =>
    replicated.lose('freshet-nats-0', 'freshet-redis-0'),
  );
});
