import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { KubeClient } from '@freshet/kube';
import { freePort, LOOPBACK } from '../ports.ts';
import type { ProcessGroup, Program } from '../process-group.ts';
import type { ProgramPaths } from '../programs/catalogue.ts';

export interface Kubernetes {
  server: string;
  caFile: string;
  token: string;
  kubeconfig: string;
  etcd: Program;
  apiServer: Program;
  /** Resolves with its output, or rejects with its error text. */
  kubectl(args: string[], input?: string): Promise<string>;
}

export interface KubernetesOptions {
  /**
   * Saves processor time, at the price of memory, peak speed, fairness between clients, and what would survive a power
   * cut. Not for anything that is measured.
   */
  saveCpu?: boolean;
  /** Where the API server listens, for a cluster whose Pods must reach it. Default: loopback. */
  address?: string;
}

/** A control plane without nodes: objects are stored, validated and watched, and no Pod runs. */
export async function startKubernetes(
  group: ProcessGroup,
  programs: ProgramPaths,
  { saveCpu = false, address = LOOPBACK }: KubernetesOptions = {},
): Promise<Kubernetes> {
  const goRuntime: Record<string, string> = saveCpu ? { GOGC: '400', GOMAXPROCS: '1' } : {};
  const [etcdUrl, peerUrl] = [
    `http://${LOOPBACK}:${await freePort()}`,
    `http://${LOOPBACK}:${await freePort()}`,
  ];
  const port = await freePort();
  const access = {
    server: `https://${address}:${port}`,
    caFile: group.file('certs', 'apiserver.crt'),
    token: randomUUID(),
  };
  const kubeconfig = writeKubeconfig(group.file('kubeconfig'), access);

  const signingKey = group.file('service-accounts.key');
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(signingKey, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(group.file('tokens.csv'), `${access.token},admin,admin,"system:masters"\n`);

  const etcd = await group.start({
    name: 'etcd',
    file: programs.etcd,
    args: [
      `--data-dir=${group.file('etcd')}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      ...(saveCpu ? ['--unsafe-no-fsync'] : []),
    ],
    env: { ...goRuntime, ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }) },
    isUp: async () => (await fetch(`${etcdUrl}/health`)).ok,
  });

  const apiServer = await group.start({
    name: 'kube-apiserver',
    file: programs['kube-apiserver'],
    args: [
      `--etcd-servers=${etcdUrl}`,
      `--cert-dir=${group.file('certs')}`,
      `--bind-address=${address}`,
      `--advertise-address=${address}`,
      `--secure-port=${port}`,
      // It would refuse to publish a loopback address as the endpoint of the kubernetes Service.
      ...(address === LOOPBACK ? ['--endpoint-reconciler-type=none'] : []),
      '--authorization-mode=RBAC',
      `--token-auth-file=${group.file('tokens.csv')}`,
      '--service-cluster-ip-range=10.0.0.0/24',
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      ...(saveCpu ? ['--enable-priority-and-fairness=false', '--profiling=false'] : []),
    ],
    env: goRuntime,
    isUp: () => KubeClient.fromKubeconfig(kubeconfig).send('GET', '/readyz'),
  });

  const kubectl = (args: string[], input?: string): Promise<string> =>
    new Promise((resolve, reject) => {
      const options = {
        env: { PATH: process.env['PATH'], HOME: group.dir, KUBECONFIG: kubeconfig },
        maxBuffer: 2 ** 28,
      };
      const child = execFile(programs.kubectl, args, options, (error, stdout, stderr) =>
        error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout),
      );
      void group.adopt(child);
      child.stdin?.on('error', () => {}).end(input);
    });

  return { ...access, kubeconfig, etcd, apiServer, kubectl };
}

export function writeKubeconfig(
  file: string,
  { server, caFile, token }: Pick<Kubernetes, 'server' | 'caFile' | 'token'>,
  namespace?: string,
): string {
  const name = 'freshet-sandbox';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority': caFile } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  };
  writeFileSync(file, JSON.stringify(config, null, 2), { mode: 0o600 });
  return file;
}

/** For garbage collection and namespace deletion. Start it after the CRDs: it looks for new kinds only every 30 s. */
export function startControllerManager(
  group: ProcessGroup,
  programs: ProgramPaths,
  { kubeconfig }: Kubernetes,
): Promise<Program> {
  return group.start({
    name: 'kube-controller-manager',
    file: programs['kube-controller-manager'],
    args: [
      `--kubeconfig=${kubeconfig}`,
      '--controllers=garbagecollector,namespace,serviceaccount,clusterrole-aggregation',
      '--leader-elect=false',
      '--secure-port=0',
    ],
  });
}
