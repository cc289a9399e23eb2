export interface ProgramSource {
  /** Its package on conda-forge. Without one, it comes from Debian. */
  conda?: string;
  linux: string;
  macos: string;
}

const KUBERNETES_SERVER: ProgramSource = {
  conda: 'kubernetes-server=1.34',
  linux: 'take it from the server archive at https://kubernetes.io/releases/download/',
  macos: 'build it from https://github.com/kubernetes/kubernetes with make, or work in a Linux VM',
};

export const CATALOGUE = {
  etcd: { conda: 'etcd', linux: 'apt install etcd-server', macos: 'brew install etcd' },
  'kube-apiserver': KUBERNETES_SERVER,
  'kube-controller-manager': KUBERNETES_SERVER,
  kubectl: {
    conda: 'kubernetes-client=1.34',
    linux: 'see https://kubernetes.io/docs/tasks/tools/',
    macos: 'brew install kubectl',
  },
  'nats-server': {
    linux: 'apt install nats-server, or see https://nats.io/download/',
    macos: 'brew install nats-server',
  },
  'redis-server': { conda: 'redis-server', linux: 'apt install redis-server', macos: 'brew install redis' },
  vault: {
    conda: 'vault',
    linux: 'see https://developer.hashicorp.com/vault/install',
    macos: 'brew install hashicorp/tap/vault',
  },
} satisfies Record<string, ProgramSource>;

export type ProgramName = keyof typeof CATALOGUE;
export type ProgramPaths = Record<ProgramName, string>;

export const PROGRAM_NAMES = Object.keys(CATALOGUE) as ProgramName[];

export function sourceOf(name: ProgramName): ProgramSource {
  return CATALOGUE[name];
}
