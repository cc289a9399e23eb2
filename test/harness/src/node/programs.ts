import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locateContainerRuntime, locateNode, locatePrograms } from '@freshet/sandbox';
import { ROOT } from '../world.ts';

export const readDockerfile = () => readFileSync(`${ROOT}deploy/Dockerfile`, 'utf8');

/** The version of Node in the Dockerfile's last stage. */
export const shippedNodeVersion = () =>
  /^FROM node:(\d+\.\d+\.\d+)-/.exec(
    readDockerfile()
      .match(/^FROM .*/gm)
      .at(-1),
  )[1];

/** The usual programs, and those that a node and its images need. */
export async function locateNodePrograms() {
  const programs = await locatePrograms(console.error);
  const beside = (program, name) => [name, join(dirname(programs[program]), name)];
  return {
    ...programs,
    ...Object.fromEntries([
      ...['kubelet', 'kube-proxy', 'kube-scheduler'].map((name) => beside('kube-apiserver', name)),
      beside('redis-server', 'redis-cli'),
    ]),
    runtime: await locateContainerRuntime(console.error),
    node: await locateNode(console.error, shippedNodeVersion()),
  };
}
