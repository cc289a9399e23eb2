import { runBesideNode } from '@freshet/harness/node/namespaces';

export const figures = {
  delay: {
    title: 'Requeue until the file in the Pod has changed, with refreshMounts and without: median',
    unit: 'ms',
    compare: 'none',
    atMost: 2000,
  },
};

export async function* measure(runs) {
  for (let run = 0; run < runs; run++) {
    const command = [process.execPath, `${import.meta.dirname}/mount-delays.mjs`];
    const { code, output } = await runBesideNode(command, { stdout: 'pipe' });
    if (code !== 0) throw new Error('The scenario mounts has failed');
    yield { delay: JSON.parse(output) };
  }
}
