import { randomUUID } from 'node:crypto';
import { freePort, LOOPBACK } from './ports.ts';
import type { ProcessGroup, Program } from './process-group.ts';
import type { ProgramPaths } from './programs/catalogue.ts';
import { locatePrograms, type Progress } from './programs/locate.ts';
import {
  type Kubernetes,
  type KubernetesOptions,
  startControllerManager,
  startKubernetes,
} from './servers/kubernetes.ts';
import {
  type NatsLayout,
  type RedisLayout,
  type RedisStore,
  startNatsLayout,
  startRedisLayout,
  type Store,
} from './servers/store-layouts.ts';
import { startVault, type Vault } from './servers/vault.ts';

export interface SandboxOptions {
  /** The built `freshet` command. */
  executable: string;
  crds: object[];
  progress: Progress;
  kubernetes?: KubernetesOptions;
  nats?: NatsLayout;
  redis?: RedisLayout;
  /** Installs the CRDs and starts NATS and Redis in its own way, in place of the three options for those. */
  install?: (kubernetes: Kubernetes, programs: ProgramPaths) => Promise<Stores>;
}

export type ServiceName = 'all' | 'watcher' | 'scheduler' | 'syncer' | 'gateway' | 'cosi';

export interface FreshetService {
  kind: ServiceName;
  /** Of its /healthz, /readyz and /metrics. */
  url: string;
  program: Program;
}

interface Stores {
  nats: Store;
  redis: RedisStore;
}

interface Servers extends Stores {
  kubernetes: Kubernetes;
  controllerManager: Program;
  vault: Vault;
}

async function startStores(
  group: ProcessGroup,
  programs: ProgramPaths,
  options: SandboxOptions,
): Promise<Stores> {
  const [nats, redis] = await Promise.all([
    startNatsLayout(group, programs, options.nats),
    startRedisLayout(group, programs, options.redis),
  ]);
  return { nats, redis };
}

/** Everything that Freshet needs, on loopback. It lasts until its process group is closed. */
export class Sandbox {
  readonly #gatewayToken = randomUUID();
  readonly #started = new Map<ServiceName, number>();

  private constructor(
    readonly group: ProcessGroup,
    readonly programs: ProgramPaths,
    readonly servers: Servers,
    readonly executable: string,
  ) {}

  static async start(group: ProcessGroup, options: SandboxOptions): Promise<Sandbox> {
    const { executable, crds, progress, install } = options;
    const programs = await locatePrograms(progress);
    progress('Starting etcd, kube-apiserver, NATS, Redis and Vault');
    const starting = startKubernetes(group, programs, options.kubernetes);
    const [kubernetes, stores, vault] = await Promise.all([
      starting,
      install
        ? starting.then((started) => install(started, programs))
        : startStores(group, programs, options),
      startVault(group, programs),
    ]);

    if (!install) {
      progress('Installing the CRDs');
      await kubernetes.kubectl(
        ['apply', '--server-side', '-f', '-'],
        JSON.stringify({ apiVersion: 'v1', kind: 'List', items: crds }),
      );
    }
    await kubernetes.kubectl(['wait', '--for=condition=Established', 'customresourcedefinitions', '--all']);
    const controllerManager = await startControllerManager(group, programs, kubernetes);
    return new Sandbox(group, programs, { kubernetes, controllerManager, ...stores, vault }, executable);
  }

  /** The settings that point `freshet` at this sandbox. */
  get env(): Record<string, string> {
    const { kubernetes, nats, redis } = this.servers;
    return {
      KUBECONFIG: kubernetes.kubeconfig,
      FRESHET_GATEWAY_TOKEN: this.#gatewayToken,
      ...nats.env,
      ...redis.env,
      FRESHET_BACKEND_ALLOW_CIDRS: '127.0.0.0/8,::1/128',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
  }

  get serverPrograms(): Program[] {
    const { kubernetes, controllerManager, nats, redis, vault } = this.servers;
    return [
      kubernetes.etcd,
      kubernetes.apiServer,
      controllerManager,
      ...[...nats.nodes, ...redis.nodes, ...(redis.sentinel ? [redis.sentinel] : [])].map(
        ({ program }) => program,
      ),
      vault.program,
    ];
  }

  /** Resolves when it passes the probe. */
  async startService(
    kind: ServiceName,
    env: Record<string, string> = {},
    { executable = this.executable, probe = 'readyz' } = {},
  ): Promise<FreshetService> {
    const number = (this.#started.get(kind) ?? 0) + 1;
    this.#started.set(kind, number);
    const address = `${LOOPBACK}:${await freePort()}`;
    const url = `http://${address}`;
    const program = await this.group.start({
      name: `${kind}-${number}`,
      file: process.execPath,
      args: [executable, kind],
      env: { ...this.env, FRESHET_HTTP_ADDR: address, ...env },
      isUp: async () => (await fetch(`${url}/${probe}`)).ok,
    });
    return { kind, url, program };
  }
}
