import { expect } from 'vitest';
import { Copies } from '@freshet/harness/copies';
import { doctor, findings } from '@freshet/harness/doctor';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { installKind } from '@freshet/harness/kinds';
import { writeKubeconfig } from '@freshet/sandbox';

const RBAC = 'rbac.authorization.k8s.io';
const DEPLOYMENTS = { apiVersion: 'apps/v1', plural: 'deployments' };
const ANYTHING = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };

function install(t) {
  const metadata = (name, more) => ({ namespace: t.namespace, name, ...more });
  const labelsOf = (service) => ({
    'app.kubernetes.io/name': 'freshet',
    'app.kubernetes.io/component': service,
  });
  const podOf = (service, container) => ({
    serviceAccountName: service,
    containers: [{ name: service, image: 'freshet', ...container }],
  });
  const account = (name) =>
    t.world.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadata(name) });
  return {
    account,
    pod: async (service, container) => {
      await account(service);
      const own = metadata(service, { labels: labelsOf(service) });
      return t.world.apply({ apiVersion: 'v1', kind: 'Pod', metadata: own, spec: podOf(service, container) });
    },
    deployment: async (service, container, replicas, readyReplicas) => {
      const labels = labelsOf(service);
      const template = { metadata: { labels }, spec: podOf(service, container) };
      const spec = { replicas, selector: { matchLabels: labels }, template };
      const object = await t.world.apply({
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: metadata(service, { labels }),
        spec,
      });
      await t.world.kube.replaceStatus(DEPLOYMENTS, object, {
        replicas,
        readyReplicas,
      });
    },
    grant: async (name, ...rules) => {
      await t.world.apply({ apiVersion: `${RBAC}/v1`, kind: 'Role', metadata: metadata(name), rules });
      await t.world.apply({
        apiVersion: `${RBAC}/v1`,
        kind: 'RoleBinding',
        metadata: metadata(name),
        roleRef: { apiGroup: RBAC, kind: 'Role', name },
        subjects: [{ kind: 'ServiceAccount', ...metadata(name) }],
      });
    },
  };
}

test('an install of the chart passes, and so do services that no workload runs', async ({ t, world }) => {
  // No controller is here to count the pods.
  const markReady = async (resource, component) => {
    const object = await world.kube.get(resource, { namespace: 'freshet', name: `freshet-${component}` });
    const { replicas } = object.spec;
    await world.kube.replaceStatus(resource, object, { replicas, readyReplicas: replicas });
  };
  for (const service of ['watcher', 'scheduler', 'syncer', 'gateway']) await markReady(DEPLOYMENTS, service);
  const { stdout: unscheduled } = await world.freshet(['doctor', '-n', 'freshet', '--only', 'pods']);
  expect(unscheduled).toMatch(
    /^problem +pods +statefulset freshet\/freshet-nats has 0 of 1 ready.*StorageClass/ms,
  );
  for (const server of ['nats', 'redis']) await markReady({ ...DEPLOYMENTS, plural: 'statefulsets' }, server);
  const [chart, bare] = await Promise.all(
    ['freshet', t.namespace].map((namespace) => world.freshet(['doctor', '-n', namespace])),
  );
  for (const { code, stdout } of [chart, bare]) {
    expect(stdout).not.toMatch(/^(problem|unknown|warning +(?!nats| ))/m);
    expect(stdout).toMatch(/^ok +crds +all 5.*^ok +redis .*^ok +services +2 syncers answer/ms);
    expect(code).toBe(0);
  }
  expect(chart.stdout).toMatch(/^ok +rights +the syncer's account freshet\/freshet-syncer has all/m);
  expect(bare.stdout).toMatch(/^ok +rights +a syncer with this kubeconfig has all/m);
});

test('each account is held to the namespaces of its workload, and pods must be ready', async ({
  t,
  other,
  world,
  onTestFinished,
}) => {
  const copies = new Copies(t);
  await copies.apply();
  onTestFinished(() => copies.close());
  const { pod, deployment, grant } = install(t);
  const env = [
    { name: 'FRESHET_NAMESPACES', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
    { name: 'FRESHET_CLUSTER_KINDS', value: 'false' },
  ];
  await pod('watcher', { env, args: ['watcher', `--lease-namespace=${other.namespace}`] });
  await deployment('syncer', { env }, 3, 2);
  await deployment('scheduler', {}, 1, 1);
  await deployment('gateway', {}, 0, 0);
  await grant('watcher', ANYTHING);
  await grant(
    'syncer',
    { ...ANYTHING, apiGroups: ['freshet.dev', 'argoproj.io'] },
    { ...ANYTHING, apiGroups: [''], verbs: ['get', 'create'] },
  );

  expect(await doctor(['-n', t.namespace, '--only', 'rights,pods'], world.sandbox.env)).toEqual(
    findings(
      1,
      `problem rights: the syncer's account ${t.namespace}/syncer may not patch, delete secrets in ${t.namespace} -> grant`,
      /warning rights: .* may not patch deployments, statefulsets, daemonsets .* -> if you use spec.restart/,
      /^warning .* may not list deployments.* if you use delivery.restartConsumers/,
      /^warning .* may not list, patch pods.* if you use delivery.refreshMounts/,
      /^warning .* may not patch, delete configmaps.* if you use ConfigMaps/,
      `watcher may not get, list, watch, create, update leases (coordination.k8s.io) in ${other.namespace}`,
      RegExp(`warning rights: this install is limited .* serves no ClusterSecretSync -> .*${copies.name}`),
      /warning pods: deployment .*gateway is scaled to 0/,
      /warning pods: deployment .*syncer has 2 of 3 ready/,
      /problem pods: pod .*watcher has 0 of 1 ready -> see kubectl/,
    ),
  );
});

test('freshet all needs the rights of the watcher and the syncer, also beside a separate syncer', async ({
  t,
  world,
}) => {
  const { deployment, grant } = install(t);
  const env = [
    { name: 'FRESHET_NAMESPACES', value: t.namespace },
    { name: 'FRESHET_CLUSTER_KINDS', value: 'false' },
  ];
  for (const component of ['all', 'syncer']) await deployment(component, { env }, 1, 1);
  await grant('all', { ...ANYTHING, apiGroups: ['', 'apps', 'freshet.dev', 'argoproj.io'] });
  await grant('syncer', ANYTHING);

  const { lines } = await doctor(['-n', t.namespace, '--only', 'rights,pods'], world.sandbox.env);
  // Another test may have a ClusterSecretSync.
  expect(lines.filter((line) => !line.includes('serves no ClusterSecretSync'))).toEqual([
    expect.stringMatching(/^problem rights: the watcher's account \S+\/all may not .* leases/),
  ]);
});

test("a RequeueRule's kind needs rights, and a caller who may not look gets no pass", async ({
  t,
  world,
  onTestFinished,
}) => {
  const resource = { apiVersion: 'doctor.example.com/v1', kind: 'Patient' };
  await installKind(world, resource);
  for (const kind of ['Patient', 'Absentee']) {
    const metadata = { name: `doctor-${kind.toLowerCase()}` };
    const spec = { resource: { ...resource, kind }, annotation: 'wake' };
    const rule = await world.apply({ apiVersion: 'freshet.dev/v1', kind: 'RequeueRule', metadata, spec });
    onTestFinished(() => world.remove(rule));
  }
  const { account, deployment, grant } = install(t);
  await deployment('syncer', {}, 1, 1);
  await account('visitor');
  await grant('visitor', { ...ANYTHING, verbs: ['list'] });
  const token = (await world.kubectl(['create', 'token', 'visitor', '-n', t.namespace])).trim();
  const KUBECONFIG = writeKubeconfig(world.sandbox.group.file(t.namespace), {
    ...world.servers.kubernetes,
    token,
  });

  const flags = ['-n', t.namespace, '--only', 'crds,rights'];
  const [admin, visitor, blind] = await Promise.all([
    doctor(flags, world.sandbox.env),
    doctor(flags, { KUBECONFIG }),
    doctor(['--only', 'rights'], { KUBECONFIG }),
  ]);
  expect(admin.lines).toEqual(
    expect.arrayContaining([
      expect.stringContaining(
        'may not get, patch patients (doctor.example.com) cluster-wide, which the RequeueRule doctor-patient needs',
      ),
      expect.stringContaining('warning rights: the RequeueRule doctor-absentee names Absentee'),
    ]),
  );
  expect(blind).toEqual(findings(3, 'unknown rights: cannot check the rights of service accounts'));
  expect(visitor).toEqual(
    findings(
      3,
      ...Array(5).fill('-> run it as a user who may get customresourcedefinitions'),
      '-> run it as a user who may create subjectaccessreviews',
      '-> run it as a user who may list requeuerules',
    ),
  );
});
