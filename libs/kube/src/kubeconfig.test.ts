import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { currentNamespace, loadKubeConfig } from './kubeconfig.ts';

test('as with kubectl, missing files are skipped and the first definition wins', ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'freshet-kubeconfig-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['first', 'second']) {
    const config = {
      'current-context': 'same',
      clusters: [{ name: 'same', cluster: { server: `https://${name}.example` } }],
      contexts: [{ name: 'same', context: { cluster: 'same', user: 'same', namespace: name } }],
    };
    writeFileSync(join(folder, name), JSON.stringify(config));
  }
  const config = loadKubeConfig(['missing', 'first', 'second'].map((name) => join(folder, name)).join(':'));
  expect([config.getCurrentCluster().server, currentNamespace(config)]).toEqual([
    'https://first.example',
    'first',
  ]);
});
