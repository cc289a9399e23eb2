import { Driver } from '@freshet/harness/driver';
import { NODE_ADDRESS } from '@freshet/harness/node/namespaces';
import { Release } from '@freshet/harness/release';
import { until } from '@freshet/sandbox';
import { STORAGE_CLASS } from './cluster.ts';

export const IMAGES = {
  freshet: 'localhost/freshet',
  nats: 'localhost/nats:test',
  redis: 'localhost/redis:test',
};

/** A release of the chart in its own namespace, and a tenant's namespace with a driver. */
export class Install {
  static async prepare(cluster, namespace, tenant) {
    const driver = await Driver.start(undefined, 'http', NODE_ADDRESS);
    await Promise.all([namespace, tenant].map((name) => cluster.addRestrictedNamespace(name)));
    return new Install(cluster, namespace, tenant, driver);
  }

  constructor(
    readonly cluster,
    readonly namespace,
    readonly tenant,
    readonly driver,
  ) {
    this.release = new Release(cluster, namespace);
  }

  /** Installs or upgrades, and resolves once all of its Pods are ready and of that image. */
  async deploy({ chart, tag, pods, flags = [] }) {
    const storage = { className: STORAGE_CLASS };
    // The node has two cores for all of them.
    const resources = { requests: { cpu: '10m' } };
    const values = {
      image: { repository: IMAGES.freshet, tag },
      gateway: { enabled: true },
      syncer: { resources },
      nats: { image: IMAGES.nats, storage },
      redis: { image: IMAGES.redis, storage },
    };
    this.release.chart = chart;
    await this.release.upgrade(values, ['--install', ...flags]);
    const images = [`${IMAGES.freshet}:${tag}`, IMAGES.nats, IMAGES.redis];
    const wanted = ({ spec }) => images.includes(spec.containers[0].image);
    await this.cluster.apply(this.#object('SecretBackend', 'driver', { driver: { url: this.driver.url } }));
    return this.cluster.ready(this.namespace, pods, { wanted });
  }

  /** Syncs the driver's key `name` into the Secret of that name, and never polls. */
  async sync(name, password, spec = {}) {
    this.driver.set(name, { data: { password } });
    const sources = [{ backend: 'driver', key: name }];
    await this.cluster.apply(
      this.#object('SecretSync', name, { sources, refresh: { interval: 'never' }, ...spec }),
    );
    await this.holds(name, password);
  }

  holds(name, password) {
    const path = `/api/v1/namespaces/${this.tenant}/secrets/${name}`;
    const isHeld = async () =>
      atob((await this.cluster.node.kube.call('GET', path)).data.password) === password;
    return until(`${name} holds ${password}`, isHeld, 120_000);
  }

  /** Through the gateway. */
  async requeue(request) {
    const [[gateway], credentials] = await Promise.all([
      this.cluster.pods(this.namespace, 'app.kubernetes.io/component=gateway'),
      this.release.credentials(),
    ]);
    const response = await fetch(`http://${gateway.status.podIP}:8080/v1/requeue`, {
      method: 'POST',
      headers: { authorization: `Bearer ${credentials['gateway-token']}` },
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(`the gateway answers ${response.status}: ${await response.text()}`);
  }

  /** Deletes Pods of the release, and resolves once there are as many others. */
  async lose(...names) {
    const before = await this.cluster.pods(this.namespace);
    const lost = before
      .filter(({ metadata }) => names.includes(metadata.name))
      .map(({ metadata }) => metadata.uid);
    await this.cluster.kubectl(
      'delete',
      'pod',
      '-n',
      this.namespace,
      '--grace-period=1',
      '--wait=false',
      ...names,
    );
    return this.cluster.ready(this.namespace, before.length, {
      wanted: ({ metadata }) => !lost.includes(metadata.uid),
    });
  }

  #object(kind, name, spec) {
    return { apiVersion: 'freshet.dev/v1', kind, metadata: { namespace: this.tenant, name }, spec };
  }
}
