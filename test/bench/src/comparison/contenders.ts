/** What differs between Freshet and External Secrets Operator (ESO): their objects, their process and their requests. */
import { API_VERSION } from '@freshet/api';
import { freePort, LOOPBACK } from '@freshet/sandbox';
import { inParallel } from '../stage.ts';

export const ESO_API_VERSION = 'external-secrets.io/v1';
export const TUNED_FLAGS = [
  '--concurrent=32',
  '--client-qps=5000',
  '--client-burst=5000',
  '--enable-vault-token-cache',
  '--enable-secrets-caching',
];

const BACKEND = 'vault';

const annotate = (world, type, metadata, key) =>
  world.patch({ ...type, metadata }, { metadata: { annotations: { [key]: crypto.randomUUID() } } });

/** `freshet all`, with a backend's default limits. */
export function freshetOn(stage) {
  const { world } = stage;
  const type = { apiVersion: API_VERSION, kind: 'SecretSync' };
  return {
    type,
    /** Their processor time and memory count as its own. */
    dependencies: [world.servers.nats.program, world.servers.redis.program],
    install: (server, appRole) =>
      world.apply({
        apiVersion: API_VERSION,
        kind: 'ClusterSecretBackend',
        metadata: { name: BACKEND },
        spec: { vault: { server, auth: { appRole } }, allow: [{ namespaces: ['team-*'], keys: ['*'] }] },
      }),
    specOf: (name, interval) => ({
      sources: [{ clusterBackend: BACKEND, key: `secret/${name}` }],
      refresh: { interval },
    }),
    start: async () => (await stage.start(['all']))[0].program,
    annotate: (object) => annotate(world, type, object, 'freshet.dev/requeue'),
    request: (object) => world.requeue(object),
    requestAll: () => world.requeue({ clusterBackend: BACKEND }),
  };
}

/** ESO's controller, without its webhook and its certificate controller. */
export function esoOn({ world }, { executable, crds }, flags) {
  const type = { apiVersion: ESO_API_VERSION, kind: 'ExternalSecret' };
  const forceSync = (object) => annotate(world, type, object, 'force-sync');
  return {
    type,
    dependencies: [],
    async install(server, { mount, ...login }) {
      const list = { apiVersion: 'v1', kind: 'List', items: crds };
      await world.kubectl(['apply', '--server-side', '-f', '-'], JSON.stringify(list));
      await world.kubectl(['wait', '--for=condition=Established', 'customresourcedefinitions', '--all']);
      const vault = { server, path: 'secret', version: 'v2', auth: { appRole: { path: mount, ...login } } };
      await world.apply({
        apiVersion: ESO_API_VERSION,
        kind: 'ClusterSecretStore',
        metadata: { name: BACKEND },
        spec: { provider: { vault } },
      });
    },
    // With `data` in place of `dataFrom`, ESO would read the entry once for each property.
    specOf: (name, interval) => ({
      secretStoreRef: { kind: 'ClusterSecretStore', name: BACKEND },
      dataFrom: [{ extract: { key: name } }],
      refreshInterval: interval,
    }),
    async start() {
      const [probes, metrics] = [`${LOOPBACK}:${await freePort()}`, `${LOOPBACK}:${await freePort()}`];
      return world.sandbox.group.start({
        name: 'eso',
        file: executable,
        args: [`--live-addr=${probes}`, `--metrics-addr=${metrics}`, ...flags],
        env: { KUBECONFIG: world.sandbox.env.KUBECONFIG, AWS_EC2_METADATA_DISABLED: 'true' },
        isUp: async () => (await fetch(`http://${probes}/readyz`)).ok,
      });
    },
    // The annotation is the only request that ESO takes.
    annotate: forceSync,
    request: forceSync,
    requestAll: (objects) => inParallel(objects, forceSync),
  };
}
