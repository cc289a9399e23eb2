import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { currentNamespace, loadKubeConfig } from './kubeconfig.ts';

test('as with kubectl, missing files and broken entries are skipped, and the first definition wins', ({
  onTestFinished,
}) => {
  const folder = mkdtempSync(join(tmpdir(), 'freshet-kubeconfig-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['first', 'second']) {
    const config = {
      'current-context': 'same',
      // Entries that are broken, and not in use.
      users: [{ name: 'gone', user: { 'token-file': join(folder, 'missing') } }],
      clusters: [
        { name: 'empty', cluster: {} },
        { name: 'same', cluster: { server: `https://${name}.example` } },
      ],
      contexts: [
        { name: 'empty', context: { cluster: '' } },
        { name: 'same', context: { cluster: 'same', user: 'same', namespace: name } },
      ],
    };
    writeFileSync(join(folder, name), JSON.stringify(config));
  }
  const config = loadKubeConfig(['missing', 'first', 'second'].map((name) => join(folder, name)).join(':'));
  expect([config.getCurrentCluster().server, currentNamespace(config)]).toEqual([
    'https://first.example',
    'first',
  ]);
});
