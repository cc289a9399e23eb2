import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { KubeClient } from '@freshet/kube';
import { until, writeKubeconfig } from '@freshet/sandbox';
import { BUSYBOX, writeImage } from './images.ts';
import { insideNode, NODE_ADDRESS } from './namespaces.ts';
import { locateNodePrograms } from './programs.ts';

/** By this name the API server reaches the kubelet, with no DNS. */
export const NODE_NAME = 'localhost';
export const POD_RANGE = '10.88.0.0/24';

/** A real kubelet and containerd. It enforces no resource limits, because its user cannot make cgroups. */
export class Node {
  static async start(group, kubernetes) {
    const node = new Node(group, kubernetes, await locateNodePrograms());
    await node.#startContainerd();
    await node.#startKubelet();
    return node;
  }

  constructor(
    readonly group,
    kubernetes,
    readonly programs,
  ) {
    this.kube = KubeClient.fromKubeconfig(kubernetes.kubeconfig).withRetries(10_000);
    // The node's user may not enter the cache, so it gets copies.
    this.folder = group.file('node');
    chmodSync(group.dir, 0o711);
    const root = this.#copy(programs.runtime);
    const access = { ...kubernetes, caFile: this.#copy(kubernetes.caFile) };
    this.kubeconfig = writeKubeconfig(join(this.folder, 'kubeconfig'), access);
    chmodSync(this.kubeconfig, 0o644);
    const libraries = readdirSync(`${root}/usr/lib`).map((name) => `${root}/usr/lib/${name}`);
    this.env = {
      PATH: `${root}/usr/bin:${root}/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin`,
      LD_LIBRARY_PATH: libraries.join(':'),
    };
    this.plugins = `${root}/usr/lib/cni`;
  }

  /** Runs a command on the node, to its end. */
  run(...command) {
    return execFileSync('nsenter', insideNode(command), { env: this.env, stdio: 'pipe' });
  }

  /** Starts a Kubernetes component on the node. */
  startComponent(name, args, config, isUp) {
    const command = [
      this.#copy(this.programs[name]),
      ...args,
      `--config=${this.#write(`${name}.yaml`, config)}`,
    ];
    return this.group.start({ name, file: 'nsenter', args: insideNode(command), env: this.env, isUp });
  }

  async addImage(image) {
    const file = writeImage(this.folder, this.programs.runtime, image);
    await until(`containerd has ${image.tag}`, () =>
      this.run('ctr', '--namespace=k8s.io', 'images', 'import', file),
    );
    rmSync(file);
  }

  async #startContainerd() {
    const ipam = { type: 'host-local', subnet: POD_RANGE, routes: [{ dst: '0.0.0.0/0' }] };
    const plugins = [{ type: 'bridge', bridge: 'pods', isGateway: true, hairpinMode: true, ipam }];
    this.#write('pods.conflist', { cniVersion: '1.0.0', name: 'pods', plugins });
    const config = [
      'version = 2',
      '[plugins."io.containerd.grpc.v1.cri"]',
      `sandbox_image = "${BUSYBOX}"`,
      // The root of a user namespace can make no cgroup, load no profile, and lower no OOM score.
      ...['disable_cgroup', 'disable_apparmor', 'restrict_oom_score_adj'].map((name) => `${name} = true`),
      `cni = { bin_dir = "${this.plugins}", conf_dir = "${this.folder}" }`,
    ];
    const args = insideNode(['containerd', `--config=${this.#write('containerd.toml', config.join('\n'))}`]);
    const isUp = () => this.run('ctr', '--connect-timeout=1s', 'version');
    await this.group.start({ name: 'containerd', file: 'nsenter', args, env: this.env, isUp });
    await this.addImage({ tag: BUSYBOX, config: { Cmd: ['sleep', '86400'] } });
  }

  #startKubelet() {
    const args = [
      `--kubeconfig=${this.kubeconfig}`,
      `--hostname-override=${NODE_NAME}`,
      `--node-ip=${NODE_ADDRESS}`,
    ];
    const config = {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      featureGates: { KubeletInUserNamespace: true },
      cgroupsPerQOS: false,
      enforceNodeAllocatable: [],
      localStorageCapacityIsolation: false,
      // The machine's swap, cgroup version and resolver do not matter.
      failSwapOn: false,
      failCgroupV1: false,
      resolvConf: '',
      clusterDNS: [NODE_ADDRESS],
      clusterDomain: 'cluster.local',
      address: '127.0.0.1',
      authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
      authorization: { mode: 'AlwaysAllow' },
    };
    return this.startComponent('kubelet', args, config, async () =>
      isReady(await this.kube.call('GET', `/api/v1/nodes/${NODE_NAME}`)),
    );
  }

  #copy(from) {
    const to = join(this.folder, basename(from));
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    return to;
  }

  #write(name, content) {
    mkdirSync(this.folder, { recursive: true });
    const file = join(this.folder, name);
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    return file;
  }
}

/** For a node or a Pod. */
export const isReady = ({ status }) =>
  status.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True');
