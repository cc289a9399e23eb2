import { readFileSync, rmSync } from 'node:fs';
import { readyOf } from '@freshet/api';
import { startNats, startRedis, startSentinel, until } from '@freshet/sandbox';
import { Redis } from 'ioredis';
import { connect } from 'nats';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { makeCertificates } from '@freshet/harness/certificates';
import { doctor, findings } from '@freshet/harness/doctor';
import { installKind } from '@freshet/harness/kinds';
import { CHART, Release } from '@freshet/harness/release';
import { accountOf, rightsOf } from '@freshet/harness/rights';
import { fromSecret, Tenant } from '@freshet/harness/tenant';
import { iso, World } from '@freshet/harness/world';

/** For a further release in the same cluster. */
const BESIDE = { crds: { install: false }, gateway: { enabled: true } };
const LIMITED = { namespaces: ['shop', 'bank'], clusterKinds: false, rbac: { userRoles: false } };
const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'secretsyncs.freshet.dev' },
};

let world, tenants;

beforeAll(async () => {
  world = await World.fromChart();
  tenants = await Promise.all(['shop', 'bank', 'gone', 'outside'].map((name) => Tenant.create(world, name)));
});

afterAll(async () => {
  for (const { driver } of tenants ?? []) driver.close();
  await world?.close();
});

async function matchesOf(request) {
  const requestId = crypto.randomUUID();
  await world.requeue({ ...request, requestId });
  const { data } = await until('it is matched', () =>
    world.events.find((event) => event.data.requestId === requestId),
  );
  return data.objects.map(({ namespace, name }) => `${namespace}/${name}`).toSorted();
}

async function upgrade(values) {
  await world.stopServices('SIGTERM', ['watcher', 'syncer']);
  await world.release.upgrade(values);
}

async function installWithOnlyTheImage() {
  await world.startServices();
  for (const t of tenants) {
    await t.secret('source', { value: 'one' }, { annotations: { 'freshet.dev/allow-namespaces': '*' } });
    await t.synced('copy', fromSecret('source'), { labels: { tier: 'web' } });
  }
}

/** The verbs on each resource that these accounts have between them, in and outside the namespaces that are served. */
async function jointRights(...components) {
  const rights = new Set();
  for (const namespace of ['freshet', 'shop', 'outside'])
    for (const component of components)
      for (const [resource, verbs] of Object.entries(await rightsOf(world, accountOf(component), namespace)))
        for (const verb of verbs) rights.add(`${verb} ${resource} in ${namespace}`);
  return rights;
}

/** Takes a release that has these values to topology: single, and back. */
const runAsOneProcess = (values, name) =>
  async function ([shop]) {
    const before = await jointRights('watcher', 'syncer');
    await world.stopServices('SIGTERM');
    await world.release.upgrade({ ...values, topology: 'single' });
    expect(await jointRights('syncer')).toEqual(before);
    expect(await jointRights('watcher')).toEqual(new Set());

    const [{ program }] = await world.startServices(['all']);
    await shop.synced(name, fromSecret('source'), { labels: { run: name } });
    expect(await matchesOf({ selector: `run=${name}`, at: iso(Date.now() + 500) })).toEqual([`shop/${name}`]);
    expect(program.log).not.toMatch(/\b403\b/);
    const { stdout } = await world.freshet(['doctor', '-n', 'freshet', '--only', 'rights']);
    for (const service of ['watcher', 'syncer'])
      expect(stdout).toContain(`the ${service}'s account freshet/freshet-syncer has all`);
    // No controller is here to count the pods.
    expect(await doctor(['-n', 'freshet', '--only', 'pods,services'], world.sandbox.env)).toEqual(
      findings(1, 'deployment freshet/freshet-all has 0 of 1', 'freshet-nats has 0', 'freshet-redis has 0'),
    );

    await world.stopServices('SIGTERM');
    await world.release.upgrade(values);
    await world.startServices();
  };

async function limitToRoles([shop, bank, , outside]) {
  const credentials = await world.release.credentials();
  // As an earlier release of the chart would have left it.
  const { metadata, spec } = await world.get(CRD);
  const { name, labels, annotations } = metadata;
  const versions = [{ ...spec.versions[0], additionalPrinterColumns: [] }];
  await world.apply({ ...CRD, metadata: { name, labels, annotations }, spec: { ...spec, versions } }, 'helm');
  await upgrade(LIMITED);
  expect((await world.get(CRD)).spec).toEqual(spec);
  expect(await world.release.credentials()).toEqual(credentials);
  expect(await world.release.helm(['get', 'manifest', 'freshet'])).not.toMatch(/kind: ClusterRole/);
  expect(await rightsOf(world, accountOf('syncer'), 'outside')).toEqual({});

  const services = await world.startServices(['watcher', 'syncer']);
  for (const t of [outside, shop, bank])
    await t.secret('source', { value: 'two' }, { annotations: { 'freshet.dev/allow-namespaces': '*' } });
  await Promise.all([shop, bank].map((t) => t.holds('copy', 'value', 'two')));
  expect(await matchesOf({ selector: 'tier=web' })).toEqual(['bank/copy', 'shop/copy']);
  expect(await matchesOf({ selector: 'tier=web', namespace: 'outside' })).toEqual([]);
  const from = (namespace) => ({ sources: [{ secret: { namespace, name: 'source' } }] });
  await shop.synced('listed', from('bank'));
  expect(await shop.fails('unlisted', from('outside'), 'Forbidden')).toContain('FRESHET_NAMESPACES');
  const shared = { sources: [{ clusterBackend: 'teams', key: 'key' }] };
  expect(await shop.fails('shared', shared, 'Forbidden')).toContain('FRESHET_CLUSTER_KINDS');
  expect(await outside.data('copy')).toEqual({ value: 'one' });
  for (const { program } of services) expect(program.log).not.toContain('403');
}

async function addClusterKinds([shop, , , outside]) {
  const resource = { apiVersion: 'example.org/v1', kind: 'Sleeper' };
  await installKind(world, resource);
  const requeueRuleKinds = [{ apiGroup: 'example.org', resources: ['sleepers'] }];
  await upgrade({ namespaces: ['gone', 'shop'], rbac: { requeueRuleKinds } });
  await world.startServices(['watcher', 'syncer']);

  const [sleeper] = await Promise.all(
    [shop, outside].map(({ namespace }) =>
      world.apply({ ...resource, metadata: { namespace, name: 'one', labels: { awake: 'no' } } }),
    ),
  );
  const cluster = (kind, name, spec) =>
    world.apply({ apiVersion: 'freshet.dev/v1', kind, metadata: { name }, spec });
  const rule = await cluster('RequeueRule', 'sleepers', { resource, annotation: 'example.org/wake' });
  await until('the rule works', async () => readyOf((await world.get(rule)).status).reason === 'Watching');
  expect(await matchesOf({ selector: 'awake=no' })).toEqual(['shop/one']);
  await until('it is woken', async () => (await world.get(sleeper)).metadata.annotations['example.org/wake']);
  await world.remove(rule);

  shop.driver.set('key', { data: { value: 'shared' } });
  const allow = [
    { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'shop' } }, keys: ['*'] },
  ];
  await cluster('ClusterSecretBackend', 'teams', { driver: { url: shop.driver.url }, allow });
  await shop.holds('shared', 'value', 'shared');
}

async function loseANamespace([shop]) {
  await world.stopServices('SIGTERM', ['watcher', 'syncer']);
  await world.kube.call('DELETE', '/apis/rbac.authorization.k8s.io/v1/namespaces/gone/rolebindings');
  const [, watcher] = await Promise.all([
    world.startServices(['syncer']),
    world.release.startService('watcher', {}, { probes: ['livenessProbe'] }),
  ]);
  world.services.push(watcher);
  await shop.secret('source', { value: 'three' });
  await shop.holds('copy', 'value', 'three');
  expect(await matchesOf({ selector: 'tier=web' })).toEqual(['shop/copy']);
  expect(await (await fetch(`${watcher.url}/readyz`)).text()).toContain('[-] watches');
}

async function uninstall([shop]) {
  await world.stopServices('SIGKILL');
  await world.release.helm(['uninstall', 'freshet']);
  const kinds =
    'deployments,statefulsets,services,secrets,serviceaccounts,networkpolicies,roles,rolebindings';
  const left = (args) =>
    world.kubectl(['get', ...args, '-l', 'app.kubernetes.io/name=freshet', '-o', 'name']);
  expect(await left([kinds, '-n', 'freshet'])).toBe('');
  expect(await left(['clusterroles,clusterrolebindings'])).not.toContain(':freshet:');
  expect((await world.get(CRD)).metadata.deletionTimestamp).toBeUndefined();
  expect(await shop.status('copy')).toBeDefined();
  expect(await shop.data('copy')).toEqual({ value: 'three' });
}

test.concurrent(
  'a release is installed, run as one process, limited to namespaces, and uninstalled, and the Secrets stay',
  async () => {
    const steps = [
      installWithOnlyTheImage,
      runAsOneProcess({}, 'everywhere'),
      limitToRoles,
      runAsOneProcess(LIMITED, 'limited'),
      addClusterKinds,
      loseANamespace,
      uninstall,
    ];
    for (const step of steps) await step(tenants);
  },
  240_000,
);

/** Has a gateway take a request for tomorrow, and resolves once a scheduler has stored its timer in that Redis. */
async function storeTimer(gateway, token, redis) {
  const before = await redis.zcard('freshet:timers:delayed');
  const body = JSON.stringify({ id: 'account', at: iso(Date.now() + 86_400_000) });
  const headers = { authorization: `Bearer ${token}` };
  await until(
    'the gateway takes it',
    async () => (await fetch(`${gateway.url}/v1/requeue`, { method: 'POST', body, headers })).ok,
  );
  await until(
    'the timer is stored',
    async () => (await redis.zcard('freshet:timers:delayed')) > before,
    30_000,
  );
}

function redisClient(onTestFinished, address, options) {
  const client = new Redis(`redis://${address}`, { retryStrategy: () => 50, ...options }).on(
    'error',
    () => {},
  );
  onTestFinished(() => client.disconnect());
  return client;
}

test.concurrent(
  'values-ha.yaml gives a NATS cluster, and a Redis that keeps its primary through restarts',
  async ({ onTestFinished }) => {
    const release = new Release(world.release.machine, 'replicated');
    await release.install({ ...BESIDE, redis: { failoverAfterMs: 2000 } }, [
      `--values=${CHART}/values-ha.yaml`,
    ]);
    const credentials = await release.credentials();
    const [nats, pods] = await Promise.all([release.startServer('nats'), release.startServer('redis')]);
    const [scheduler, gateway] = await Promise.all(
      ['scheduler', 'gateway'].map((kind) => release.startService(kind)),
    );

    const connection = await connect({
      servers: nats[0].address('nats'),
      user: 'freshet',
      pass: credentials['nats-freshet-password'],
    });
    const { cluster } = await (await connection.jetstreamManager()).streams.info('FRESHET_WORK');
    await connection.close();
    expect(new Set([cluster.leader, ...cluster.replicas.map(({ name }) => name)])).toEqual(
      new Set([0, 1, 2].map((n) => `freshet-nats-${n}`)),
    );

    const clientsOf = (port) =>
      pods.map(({ address }) =>
        redisClient(onTestFinished, address(port), { password: credentials['redis-password'] }),
      );
    const [redises, sentinels] = [clientsOf('redis'), clientsOf('sentinel')];
    const roleOf = async (ordinal) => (await redises[ordinal].role())[0];
    const primaryFor = async (ordinal) => {
      const address = (await sentinels[ordinal].call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'freshet')).join(
        ':',
      );
      return pods.findIndex((pod) => pod.address('redis') === address);
    };
    const both = (ordinal, action) =>
      Promise.all(Object.values(pods[ordinal].programs).map((program) => program[action]()));
    await storeTimer(gateway, credentials['gateway-token'], redises[1]);
    await until('both replicas have it', () => redises[2].zcard('freshet:timers:delayed'));

    await both(0, 'stop');
    const primary = await until(
      'the Sentinels agree on another primary',
      async () => {
        const [first, second] = await Promise.all([1, 2].map(primaryFor));
        return first === second && first;
      },
      60_000,
    );
    await storeTimer(gateway, credentials['gateway-token'], redises[primary]);
    await Promise.all(
      [scheduler, gateway, ...nats.map(({ programs }) => ({ program: programs.nats }))].map(({ program }) =>
        program.stop(),
      ),
    );

    // Sentinel would take seconds to correct a wrong role, so each is checked at once.
    rmSync(`${pods[0].folder}/data/sentinel.conf`);
    await both(0, 'start');
    expect([await roleOf(0), await primaryFor(0)]).toEqual(['slave', primary]);

    await Promise.all([0, 1, 2].map((ordinal) => both(ordinal, 'stop')));
    await Promise.all([0, 1, 2].map((ordinal) => both(ordinal, 'start')));
    for (const ordinal of [0, 1, 2])
      expect([await roleOf(ordinal), await primaryFor(ordinal)]).toEqual([
        ordinal === primary ? 'master' : 'slave',
        primary,
      ]);
    await until(
      'the first has both timers',
      async () => (await redises[0].zcard('freshet:timers:delayed')) >= 2,
    );
    await until('a failover is possible again', () => sentinels[0].call('SENTINEL', 'CKQUORUM', 'freshet'));
    await Promise.all([0, 1, 2].map((ordinal) => both(ordinal, 'stop')));
  },
);

test.concurrent(
  'values point the services at servers that exist, with TLS, passwords and Sentinel',
  async ({ onTestFinished }) => {
    const { group, programs } = world.sandbox;
    const tls = makeCertificates(group, 'existing');
    const password = `p'a"s$(s)`;
    const natsFlags = [
      '--tlsverify',
      `--tlscert=${tls.cert}`,
      `--tlskey=${tls.key}`,
      `--tlscacert=${tls.ca}`,
    ];
    const [nats, redis] = await Promise.all([
      startNats(group, programs, [...natsFlags, '--user=me', `--pass=${password}`], {
        name: 'existing-nats',
      }),
      startRedis(group, programs, ['--requirepass', password], { name: 'existing-redis', tls }),
    ]);
    const sentinel = await startSentinel(group, programs, redis.port, { tls, config: ['requirepass other'] });

    const key = (name) => ({ name: 'servers', key: name });
    const common = { password: key('password'), ca: key('ca'), cert: key('cert'), key: key('key') };
    const release = new Release(world.release.machine, 'existing');
    await release.install({
      ...BESIDE,
      nats: { external: { url: nats.url, user: 'me', ...common } },
      redis: {
        external: { url: sentinel.url, sentinelMaster: 'freshet', sentinelPassword: key('other'), ...common },
      },
    });
    expect(await release.helm(['get', 'manifest', 'freshet'])).not.toContain('StatefulSet');
    const files = Object.fromEntries(
      Object.entries(tls).map(([name, file]) => [name, readFileSync(file, 'utf8')]),
    );
    const stringData = { ...files, password, other: 'other' };
    await world.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: 'existing', name: 'servers' },
      stringData,
    });

    const services = await Promise.all(['gateway', 'scheduler'].map((kind) => release.startService(kind)));
    const client = redisClient(onTestFinished, `127.0.0.1:${redis.port}`, { password, tls: files });
    await storeTimer(services[0], (await release.credentials())['gateway-token'], client);
    await Promise.all([...services, nats, redis, sentinel].map(({ program }) => program.stop()));
  },
);
