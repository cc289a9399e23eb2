/** The programs of a Kubernetes node, which only the tests with real Pods need. */
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withCacheLock } from './cache-lock.ts';
import { unpackFromDebian } from './debian.ts';
import { cacheFolder, type Progress } from './locate.ts';

const RUNTIME = ['containerd', 'runc', 'libseccomp2', 'containernetworking-plugins', 'busybox-static'];
/** kube-proxy runs `nft`. */
const NFTABLES = [
  'nftables',
  'libnftables1',
  'libnftnl11',
  'libmnl0',
  'libjansson4',
  'libxtables12',
  'libedit2',
  'libbsd0',
];

/** Resolves with a folder in which Debian's packages are unpacked. */
export async function locateContainerRuntime(progress: Progress): Promise<string> {
  const cache = cacheFolder();
  const folder = join(cache, 'debian', 'container-runtime');
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const onWait = (): void => progress(`Waiting for another process that is filling ${cache}`);
  await withCacheLock(cache, onWait, async () => {
    progress(`Fetching a container runtime from Debian into ${cache}`);
    if (!existsSync(folder)) await unpackFromDebian(cache, 'container-runtime', [...RUNTIME, ...NFTABLES]);
  });
  return folder;
}
