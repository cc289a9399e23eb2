import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { KubeClient } from '@freshet/kube';
import { locateHelm } from '@freshet/sandbox';
import { Kubelet } from './kubelet.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/helm/freshet', import.meta.url));
export const IMAGE = { repository: 'registry.example:5000/freshet' };

/** Resolves with Helm's output, or rejects with its error text. It reads the values as the file `-`. */
export async function helm(group, args, { values, kubeconfig = group.file('no-cluster') } = {}) {
  const file = await locateHelm(console.error);
  const options = { env: { HOME: group.dir, KUBECONFIG: kubeconfig }, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    const child = execFile(file, args, options, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || stdout)) : resolve(stdout),
    );
    void group.adopt(child);
    child.stdin.on('error', () => {}).end(JSON.stringify(values));
  });
}

/** The chart, installed as `freshet` in one namespace of a real API server. */
export class Release {
  constructor(
    readonly machine: { group; programs; kubernetes; executable },
    readonly namespace: string,
    public chart = CHART,
  ) {
    this.kube = KubeClient.fromKubeconfig(machine.kubernetes.kubeconfig).withRetries(10_000);
    this.kubelet = new Kubelet(machine, this.kube, namespace);
  }

  helm(args, values) {
    const { group, kubernetes } = this.machine;
    return helm(group, [...args, '--namespace', this.namespace], {
      values,
      kubeconfig: kubernetes.kubeconfig,
    });
  }

  install(values = {}, flags = []) {
    return this.#deploy('install', values, ['--create-namespace', ...flags]);
  }

  upgrade(values = {}, flags = []) {
    return this.#deploy('upgrade', values, flags);
  }

  /** The content of the generated Secret. */
  credentials() {
    return this.kubelet.secret('freshet-credentials');
  }

  /** Starts one more pod of a service's Deployment. `env` is added to the Deployment's own. */
  async startService(kind, env, { probes, executable } = {}) {
    const { programs, address } = await this.kubelet.run(await this.#workload('deployments', kind), {
      env,
      probes,
      executable,
    });
    return { kind, url: `http://${address('http')}`, program: programs[kind] };
  }

  /** Starts every pod of `nats` or `redis`. */
  async startServer(component) {
    const set = await this.#workload('statefulsets', component);
    return Promise.all(
      Array.from({ length: set.spec.replicas }, (_, ordinal) => this.kubelet.run(set, { ordinal })),
    );
  }

  /** Starts NATS and Redis, and describes them as the sandbox does its own. The URLs hold the passwords. */
  async startStores() {
    const [[nats], [redis], passwords] = await Promise.all([
      this.startServer('nats'),
      this.startServer('redis'),
      this.credentials(),
    ]);
    const storeOf = (name, { address, programs }, login) => {
      const url = `${name}://${login}@${address(name)}`;
      const server = { url, port: Number(new URL(url).port), program: programs[name] };
      return { ...server, address, nodes: [server], env: { [`FRESHET_${name.toUpperCase()}_URL`]: url } };
    };
    return {
      nats: storeOf('nats', nats, `freshet:${passwords['nats-freshet-password']}`),
      redis: storeOf('redis', redis, `:${passwords['redis-password']}`),
    };
  }

  #deploy(command, values, flags) {
    return this.helm([command, 'freshet', this.chart, ...flags, '--values', '-'], {
      image: IMAGE,
      ...values,
    });
  }

  #workload(plural, component) {
    return this.kube.call('GET', `/apis/apps/v1/namespaces/${this.namespace}/${plural}/freshet-${component}`);
  }
}
