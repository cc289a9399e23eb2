import { pathOf } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { startCosiDriver } from './cosi-driver.ts';

const GROUP = 'objectstorage.k8s.io';
const KINDS = {
  BucketAccess: ['bucketaccesses', 'Namespaced'],
  BucketClaim: ['bucketclaims', 'Namespaced'],
  BucketAccessClass: ['bucketaccessclasses', 'Cluster'],
  Bucket: ['buckets', 'Cluster'],
};

/** Stand-ins that take any field. They serve both versions, so that the driver decides which is used. */
export async function installCosi(world) {
  const items = Object.entries(KINDS).map(([kind, [plural, scope]]) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}`, annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
    spec: {
      group: GROUP,
      scope,
      names: { kind, plural },
      versions: ['v1alpha1', 'v1alpha2'].map((name) => ({
        name,
        served: true,
        storage: name === 'v1alpha1',
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      })),
    },
  }));
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await world.kubectl(['apply', '--server-side', '-f', '-'], list);
  await world.kubectl(['wait', '--for=condition=Established', '-f', '-'], list);
}

/** A driver of one tenant's own, with `freshet cosi` beside it: on a socket for v1alpha1, on TCP for v1alpha2. */
export async function cosiFor(t, version, onTestFinished) {
  const { world, namespace } = t;
  const driverName = `${namespace}.example.org`;
  const socket = version === 'v1alpha1' && `unix://${world.sandbox.group.file(`${namespace}.sock`)}`;
  const driver = await startCosiDriver(version, driverName, socket || '127.0.0.1:0');
  const apiVersion = `${GROUP}/${version}`;
  const resourceOf = (kind) => ({ apiVersion, plural: KINDS[kind][0] });
  const accesses = resourceOf('BucketAccess');
  const started = [];
  onTestFinished(async () => {
    await Promise.all(started.map(({ program }) => program.stop()));
    driver.close();
  });

  const cosi = {
    driver,
    driverName,
    logs: () => started.map(({ program }) => program.log).join(''),
    async start({ executable } = {}) {
      const env = { COSI_ENDPOINT: socket || `tcp://127.0.0.1:${driver.port}`, FRESHET_LOG_LEVEL: 'trace' };
      started.push(await world.sandbox.startService('cosi', env, { executable }));
      return started.at(-1);
    },
    async create(kind, name, { status, ...body }) {
      const scope = KINDS[kind][1] === 'Namespaced' ? namespace : undefined;
      const object = await world.kube.create(resourceOf(kind), scope, {
        apiVersion,
        kind,
        metadata: { name },
        ...body,
      });
      return status ? world.kube.replaceStatus(resourceOf(kind), object, status) : object;
    },
    annotate: (name, annotations) =>
      world.kube.patch(accesses, { namespace, name }, { metadata: { annotations } }),
    remove: (name) => world.kube.call('DELETE', pathOf(accesses, { namespace, name })),
    async state(name) {
      const { metadata } = await world.kube.get(accesses, { namespace, name });
      return JSON.parse(metadata.annotations?.['freshet.dev/cosi-state'] ?? '{}');
    },
    events: (what, name) =>
      world.events.filter(
        ({ subject }) => subject === `freshet.events.${what}.bucketaccess.${namespace}.${name}`,
      ),
    event: async (what, name, nth = 1) =>
      (await until(`${what} event ${nth} of ${name}`, () => cosi.events(what, name)[nth - 1])).data,
    /** Resolves with the number of matches. */
    async requeue(request) {
      const requestId = request.requestId ?? crypto.randomUUID();
      const from = world.events.length;
      await world.requeue({ namespace, ...request, requestId });
      const isAnswer = ({ source, data }) => source === 'freshet/cosi' && data.requestId === requestId;
      return (await until('the request is matched', () => world.events.slice(from).find(isAnswer))).data
        .count;
    },
  };
  return cosi;
}
