import { readFileSync } from 'node:fs';
import { LANES, workQueue } from '@freshet/bus';
import { firstReply, until } from '@freshet/sandbox';
import { Redis } from 'ioredis';
import { connect } from 'nats';
import { describe, expect } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { CHART, helm, IMAGE } from '@freshet/harness/release';
import { accountOf, rightsOf } from '@freshet/harness/rights';
import { resourceOf, ROOT } from '@freshet/harness/world';

const DIGEST = `sha256:${'0'.repeat(64)}`;
const ON = { enabled: true };
const EVERYTHING = {
  image: { ...IMAGE, tag: 'mine', digest: DIGEST },
  gateway: ON,
  syncer: { keda: ON, env: [{ name: 'FRESHET_LOG_LEVEL', value: 'debug' }], pod: { labels: { team: 'b' } } },
  pod: { labels: { team: 'a' }, nodeSelector: { pool: 'system' }, imagePullSecrets: [{ name: 'registry' }] },
  credentials: { existingSecret: 'mine' },
  monitoring: { podMonitor: { ...ON, labels: { release: 'prometheus' } }, prometheusRule: ON, dashboard: ON },
};

async function render(world, values, flags = []) {
  const args = ['template', 'freshet', CHART, '--namespace=freshet', ...flags, '--values=-'];
  const documents = parseAllDocuments(await helm(world.sandbox.group, args, { values }), { version: '1.1' });
  const objects = documents.map((document) => document.toJS());
  return (...kinds) => objects.filter((object) => kinds.includes(object?.kind));
}

let rendered;
const everything = (world) => (rendered ??= render(world, EVERYTHING, [`--values=${CHART}/values-ha.yaml`]));
const componentOf = ({ metadata }) => metadata.labels['app.kubernetes.io/component'];

/** The rights table of docs/reference/running.md, for one service. */
function documentedRights(service) {
  const rows = readFileSync(`${ROOT}docs/reference/running.md`, 'utf8').match(
    new RegExp(`^\\| ${service} +\\|.*`, 'gm'),
  );
  const wordsIn = (cell) =>
    [...cell.split(/, (?:for|to|in) /)[0].matchAll(/`(.+?)`/g)].map(([, word]) => word);
  return Object.fromEntries(
    rows.flatMap((row) => {
      const [resources, verbs] = row.split('|').slice(2, 4).map(wordsIn);
      return resources.map((resource) => [resource, new Set(verbs)]);
    }),
  );
}

describe.concurrent('the chart', () => {
  test('gives each service the rights that the docs list, and no others', async ({ world }) => {
    const rights = (component, namespace = 'freshet') => rightsOf(world, accountOf(component), namespace);
    const watcher = { ...documentedRights('watcher'), sleepers: new Set(['list', 'watch']) };
    expect(await rights('watcher')).toEqual(watcher);
    expect(await rights('watcher', 'default')).toEqual({ ...watcher, leases: undefined });
    expect(await rights('syncer')).toEqual({
      ...documentedRights('syncer'),
      sleepers: new Set(['get', 'patch']),
    });
    for (const component of ['scheduler', 'gateway', 'nats', 'redis'])
      expect(await rights(component)).toEqual({});
  });

  test('lets tenants use their own kinds, but no status and no cluster kind', async ({ t, world }) => {
    const reading = ['get', 'list', 'watch'];
    const writing = [...reading, 'create', 'update', 'patch', 'delete', 'deletecollection'];
    for (const [role, verbs] of Object.entries({ view: reading, edit: writing, admin: writing })) {
      const rbac = 'rbac.authorization.k8s.io';
      await world.apply({
        apiVersion: `${rbac}/v1`,
        kind: 'RoleBinding',
        metadata: { namespace: t.namespace, name: role },
        roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: role },
        subjects: [{ kind: 'User', name: role }],
      });
      const rights = await until(`${role} has its rights`, async () => {
        const all = await rightsOf(world, role, t.namespace);
        return (
          all.secretsyncs && Object.entries(all).filter(([name]) => /secretsync|backend|requeue/.test(name))
        );
      });
      expect(Object.fromEntries(rights)).toEqual({
        secretsyncs: new Set(verbs),
        secretbackends: new Set(verbs),
      });
    }
  });

  test('runs a NATS and a Redis that ask for passwords, and a Redis that keeps what it has', async ({
    world,
  }) => {
    const { nats, redis } = world.servers;
    await expect(connect({ servers: nats.address('nats') })).rejects.toThrow(/Authorization/);
    expect(await firstReply(redis.port, 'PING\r\n')).toContain('NOAUTH');
    const client = new Redis(redis.url);
    const settings = await Promise.all(
      ['appendonly', 'maxmemory-policy', 'hz'].map((name) => client.config('GET', name)),
    );
    client.disconnect();
    expect(settings.map((reply) => Object.values(reply).at(-1))).toEqual(['yes', 'noeviction', '100']);
  });

  test('makes Pods that the restricted profile admits, with a token only where it is needed', async ({
    t,
    world,
  }) => {
    await world.patch(t.namespaceObject, {
      metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
    });
    const admit = (pod) =>
      world.kube.call('POST', `/api/v1/namespaces/${t.namespace}/pods`, {
        query: { dryRun: 'All', fieldValidation: 'Strict' },
        body: pod,
      });
    const objects = await everything(world);
    for (const account of objects('ServiceAccount'))
      await world.apply({ ...account, metadata: { namespace: t.namespace, name: account.metadata.name } });

    const hasToken = {};
    for (const {
      metadata,
      spec: { template, volumeClaimTemplates = [] },
    } of objects('Deployment', 'StatefulSet')) {
      const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({
        name,
        persistentVolumeClaim: { claimName: name },
      }));
      const pod = {
        metadata: { ...template.metadata, name: metadata.name },
        spec: { ...template.spec, volumes: [...(template.spec.volumes ?? []), ...claims] },
      };
      const { spec } = await admit(pod);
      hasToken[componentOf(pod)] = JSON.stringify(spec).includes('serviceAccountToken');
      const careless = { ...pod, spec: { ...pod.spec, securityContext: {} } };
      await expect(admit(careless)).rejects.toMatchObject({ code: 403 });
    }
    expect(hasToken).toEqual({
      watcher: true,
      syncer: true,
      scheduler: false,
      gateway: false,
      nats: false,
      redis: false,
    });
  });

  test('gives Node three quarters of each memory limit, and each optional right only by its value', async ({
    world,
  }) => {
    const limit = (memory) => ({ resources: { limits: { memory } } });
    const objects = await render(world, {
      image: IMAGE,
      rbac: { restartConsumers: false, refreshMounts: false, configMaps: false, listCopies: false },
      watcher: limit('1.5Gi'),
      scheduler: limit(null),
      syncer: limit('500M'),
      gateway: { ...ON, env: [{ name: 'NODE_OPTIONS', value: '--mine' }] },
    });
    const optionsOf = ({ spec }) =>
      spec.template.spec.containers[0].env.flatMap(({ name, value }) =>
        name === 'NODE_OPTIONS' ? value : [],
      );
    expect(
      Object.fromEntries(objects('Deployment').map((object) => [componentOf(object), optionsOf(object)])),
    ).toEqual({
      watcher: ['--max-old-space-size=1152'],
      scheduler: [],
      syncer: ['--max-old-space-size=357'],
      gateway: ['--mine'],
    });
    const rules = objects('ClusterRole').flatMap((role) => role.rules);
    const verbsOn = (resource) =>
      rules.flatMap(({ resources, verbs }) => (resources.includes(resource) ? verbs : []));
    expect(['pods', 'configmaps', 'deployments'].map(verbsOn)).toEqual([[], [], ['patch']]);
    expect(verbsOn('secrets').filter((verb) => verb === 'list')).toHaveLength(1);
  });

  test("merges a component's own values over the common ones, and makes no Secret beside the user's", async ({
    world,
  }) => {
    const objects = await everything(world);
    const pods = objects('Deployment', 'StatefulSet').map(({ spec }) => spec.template);
    const syncer = pods.find((pod) => componentOf(pod) === 'syncer');
    for (const pod of pods) {
      expect(pod.metadata.labels.team).toBe(pod === syncer ? 'b' : 'a');
      expect(pod.spec).toMatchObject({
        nodeSelector: { pool: 'system' },
        imagePullSecrets: [{ name: 'registry' }],
      });
    }
    expect(syncer.spec.containers[0].image).toBe(`${IMAGE.repository}:mine@${DIGEST}`);
    const variables = (pod) => pod.spec.containers.flatMap(({ env }) => env);
    expect(variables(syncer).filter(({ name }) => name === 'FRESHET_LOG_LEVEL')).toEqual(
      EVERYTHING.syncer.env,
    );
    const secrets = pods.flatMap(variables).flatMap(({ valueFrom }) => valueFrom?.secretKeyRef?.name ?? []);
    expect([new Set(secrets), objects('Secret')]).toEqual([new Set(['mine']), []]);
    expect(objects('PodDisruptionBudget').map(componentOf).toSorted()).toEqual(
      pods.map(componentOf).toSorted(),
    );
  });

  test("points KEDA at every lane, where NATS's monitoring reports it", async ({ world }) => {
    const objects = await everything(world);
    const [{ spec }] = objects('ScaledObject');
    const syncer = objects('Deployment').find(({ metadata }) => metadata.name === spec.scaleTargetRef.name);
    expect([componentOf(syncer), syncer.spec.replicas, spec.minReplicaCount]).toEqual([
      'syncer',
      undefined,
      2,
    ]);
    expect(spec.triggers.map(({ metadata }) => metadata.consumer)).toEqual(
      LANES.map((lane) => workQueue(lane).consumer),
    );
    for (const { account, stream, consumer } of spec.triggers.map(({ metadata }) => metadata)) {
      const page = await fetch(
        `http://${world.servers.nats.address('monitor')}/jsz?acc=${account}&consumers=true&config=true`,
      );
      const { stream_detail } = (await page.json()).account_details.find(({ name }) => name === account);
      expect(stream_detail.find(({ name }) => name === stream).consumer_detail).toContainEqual(
        expect.objectContaining({
          name: consumer,
          num_pending: expect.any(Number),
          num_ack_pending: expect.any(Number),
        }),
      );
    }
  });

  test("runs one process with topology: single, which has the syncer's identity and settings", async ({
    world,
  }) => {
    const secret = (name) => ({ name, key: 'key' });
    const shared = { env: [{ name: 'TZ', value: 'UTC' }], pod: { labels: { team: 'b' } } };
    const values = {
      ...EVERYTHING,
      watcher: shared,
      syncer: {
        keda: ON,
        env: [...shared.env, ...EVERYTHING.syncer.env],
        pod: { labels: { ...shared.pod.labels, 'azure.workload.identity/use': 'true' } },
        serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::1:role/freshet' },
        volumes: [{ name: 'ca', configMap: { name: 'ca' } }],
        volumeMounts: [{ name: 'ca', mountPath: '/ca' }],
        concurrency: 7,
        backendProxy: { urlFrom: secret('proxy') },
        resources: { requests: { memory: '200Mi' }, limits: { memory: '1Gi' } },
      },
    };
    const [separate, single] = await Promise.all(
      ['separate', 'single'].map((topology) =>
        render(world, { ...values, topology }, [`--values=${CHART}/values-ha.yaml`]),
      ),
    );
    const find = (objects, kind, component) => objects(kind).find((one) => componentOf(one) === component);
    const podOf = (objects, component) => find(objects, 'Deployment', component).spec.template;
    const [all, syncer] = [podOf(single, 'all'), podOf(separate, 'syncer')];
    const [container] = all.spec.containers;

    expect(single('Deployment').map(({ spec }) => spec.template.spec.containers[0].args)).toEqual([
      ['all'],
      ['gateway'],
    ]);
    expect(find(single, 'ServiceAccount', 'syncer')).toEqual(find(separate, 'ServiceAccount', 'syncer'));
    expect(all.metadata.labels).toEqual({ ...syncer.metadata.labels, 'app.kubernetes.io/component': 'all' });
    expect(all.spec).toMatchObject({ serviceAccountName: 'freshet-syncer', volumes: values.syncer.volumes });
    expect(container.volumeMounts).toEqual(values.syncer.volumeMounts);
    const redis = podOf(separate, 'scheduler').spec.containers[0].env.filter(({ name }) =>
      /REDIS/.test(name),
    );
    expect(new Set(container.env)).toEqual(new Set([...syncer.spec.containers[0].env, ...redis]));
    expect(container.resources).toMatchObject({ requests: { memory: '200Mi' }, limits: { memory: '1Gi' } });

    expect(single('ScaledObject')).toMatchObject([
      { spec: { scaleTargetRef: { name: 'freshet-all' }, minReplicaCount: 2 } },
    ]);
    expect(single('PodMonitor')[0].spec.selector.matchExpressions[0].values).toEqual(['all', 'gateway']);
    for (const kind of ['PodDisruptionBudget', 'NetworkPolicy'])
      expect(new Set(single(kind).map(componentOf))).toEqual(new Set(['all', 'gateway', 'nats', 'redis']));
    const clientsOf = (server) =>
      find(single, 'NetworkPolicy', server).spec.ingress[0].from.map(
        ({ podSelector }) => podSelector.matchLabels['app.kubernetes.io/component'],
      );
    expect(['nats', 'redis'].map(clientsOf)).toEqual([
      ['all', 'gateway'],
      ['all', 'redis'],
    ]);
    // A switch must not restart the servers.
    expect(single('StatefulSet')).toEqual(separate('StatefulSet'));
  });

  test('passes the alerts and the dashboard on unchanged', async ({ world }) => {
    const objects = await everything(world);
    const file = (name) => parse(readFileSync(`${CHART}/files/${name}`, 'utf8'));
    expect(objects('PrometheusRule')[0].spec).toEqual(file('alerts.yaml'));
    const dashboard = objects('ConfigMap').find(({ metadata }) => metadata.labels.grafana_dashboard === '1');
    expect(JSON.parse(dashboard.data['freshet.json'])).toEqual(file('dashboard.json'));
    expect(objects('PodMonitor')).toMatchObject([
      {
        metadata: { labels: { release: 'prometheus' } },
        spec: { podMetricsEndpoints: [{ port: 'http', honorLabels: true }] },
      },
    ]);
  });

  test('takes the values in docs/reference/chart.md', async ({ world }) => {
    const examples = [
      ...readFileSync(`${ROOT}docs/reference/chart.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs),
    ];
    const values = Object.assign({ image: IMAGE }, ...examples.map(([, text]) => parse(text)));
    expect(Object.keys(values)).toEqual(expect.arrayContaining(['namespaces', 'nats', 'redis', 'rbac']));
    expect((await render(world, values))('Deployment').length).toBeGreaterThan(2);
  });

  test('grants the kinds of the Crossplane rules with the values in their guide', async ({ world }) => {
    const [, values] = readFileSync(`${ROOT}docs/how-to/crossplane.md`, 'utf8').match(/```yaml\n(.*?)```/s);
    const roles = (await render(world, { image: IMAGE, ...parse(values) }))('ClusterRole');
    const patchable = roles
      .flatMap(({ rules }) => rules)
      .filter(({ apiGroups, verbs }) => apiGroups.includes('example.org') && verbs.includes('patch'))
      .flatMap(({ resources }) => resources);
    const rules = parseAllDocuments(readFileSync(`${ROOT}deploy/examples/rules/crossplane.yaml`, 'utf8'));
    expect(new Set(patchable)).toEqual(
      new Set(rules.map((rule) => resourceOf(rule.toJS().spec.resource).plural)),
    );
  });

  test.for([
    [{ image: {} }, /Set image.repository: no image is published/],
    [
      {
        syncer: { replica: 2 },
        nats: { replicas: 2, external: { ca: { name: 'ca' } } },
        namespaces: ['team-*'],
      },
      /^(?=.*'replica')(?=.*nats.replicas)(?=.*external.ca)(?=.*namespaces.0)/s,
    ],
    [
      { clusterKinds: false, rbac: { requeueRuleKinds: [{ apiGroup: '', resources: ['pods'] }] } },
      /needs clusterKinds/,
    ],
    [
      { syncer: { keda: ON }, nats: { external: { url: 'nats://nats' } } },
      /KEDA needs nats.external.monitoring/,
    ],
    [{ topology: 'one' }, /topology.*'separate', 'single'/],
    [
      { topology: 'single', scheduler: { env: [{ name: 'FRESHET_REDIS_USER', value: 'me' }] } },
      /scheduler.env would be lost. Give syncer.env the same/,
    ],
    [
      {
        topology: 'single',
        watcher: { pod: { nodeSelector: { pool: 'a' } } },
        syncer: { pod: { nodeSelector: { pool: 'b' } } },
      },
      /watcher.pod would be lost/,
    ],
  ])('refuses %j', async ([values, message], { world }) => {
    await expect(render(world, { image: IMAGE, ...values })).rejects.toThrow(message);
  });
});
