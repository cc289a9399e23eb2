import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { TUNED_FLAGS } from './comparison/contenders.ts';
import { readOptions } from './options.ts';

const SCENARIOS = ['latency', 'calls', 'comparison'];
const PROGRAM = `#!/bin/sh\necho --live-addr --metrics-addr ${TUNED_FLAGS.join(' ')}\n`;

const crd = (kind, version = 'v1') =>
  stringify({
    kind: 'CustomResourceDefinition',
    spec: {
      group: 'external-secrets.io',
      names: { kind },
      versions: [{ name: version, served: true }],
      conversion: { strategy: 'Webhook' },
    },
  });
const KINDS = ['ClusterSecretStore', 'ExternalSecret'];
const BUNDLE = KINDS.map((kind) => crd(kind)).join('---\n');

/** Reads the arguments in a new folder that holds the files. Those that start with #! are executable. */
function read(args, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'freshet-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return readOptions(args.split(' ').filter(Boolean), SCENARIOS, folder);
}

test('by default every scenario runs three times, without ESO', () => {
  expect(read('')).toEqual({ runs: 3, names: SCENARIOS, eso: undefined });
});

test.for([
  ['calls', ['calls', 'comparison']],
  ['comparison', ['comparison']],
  ['', SCENARIOS],
])('--eso with the scenarios %j runs %j', ([chosen, names]) => {
  expect(read(`--eso . ${chosen}`, { eso: PROGRAM, 'bundle.yaml': BUNDLE }).names).toEqual(names);
});

test.for([
  ['--eso bin', { 'bin/bundle.yaml': BUNDLE, 'bin/build.sh': '#!/bin/sh\n', 'bin/values.yaml': '{{' }],
  ['--eso bin/external-secrets-linux-amd64', { 'bin/bundle.yml': BUNDLE }],
  ['--eso bin --eso-crds all.yaml', { 'all.yaml': `kind: Deployment\n---\n---\n${BUNDLE}` }],
  ['--eso bin --eso-crds crds', { 'crds/a.yaml': crd(KINDS[0]), 'crds/b.yaml': crd(KINDS[1]) }],
])('%s finds the executable and only the CRDs, which call no webhook', ([args, files]) => {
  const { executable, crds } = read(args, { 'bin/external-secrets-linux-amd64': PROGRAM, ...files }).eso;
  expect(executable).toMatch(/^\/.*\/bin\/external-secrets-linux-amd64$/);
  expect(crds.map(({ spec }) => [spec.names.kind, spec.conversion])).toEqual(
    KINDS.map((kind) => [kind, undefined]),
  );
});

test.for([
  ['nothing', {}, 'There is no scenario "nothing"'],
  ['--runs 0', {}, '--runs must be a whole number'],
  ['--eso=', {}, '--eso needs a path'],
  ['--eso-crds .', {}, '--eso-crds needs --eso'],
  ['--eso absent', {}, /There is no file or folder ".*absent"/],
  ['--eso eso --eso-crds absent', { eso: PROGRAM }, /There is no file or folder ".*absent"/],
  ['--eso .', { 'bundle.yaml': BUNDLE }, 'holds 0 executables'],
  ['--eso .', { eso: PROGRAM, 'eso-old': PROGRAM }, 'holds 2 executables'],
  ['--eso bundle.yaml', { 'bundle.yaml': BUNDLE }, 'is not executable'],
  ['--eso eso', { eso: '#!/nonexistent\n' }, 'cannot be run'],
  ['--eso eso', { eso: PROGRAM.replace('--client-qps', '') }, 'lacks --client-qps.'],
  ['--eso eso', { eso: PROGRAM }, 'holds no CRD for ExternalSecret'],
  ['--eso eso', { eso: PROGRAM, 'a.yaml': crd('ExternalSecret') }, 'holds no CRD for ClusterSecretStore'],
  ['--eso eso', { eso: PROGRAM, 'a.yaml': crd('ExternalSecret', 'v1beta1') }, 'no CRD for ExternalSecret in'],
  ['--eso eso', { eso: PROGRAM, 'a.yaml': `${BUNDLE}a: [` }, 'is not valid YAML'],
])('%s is refused (%#)', ([args, files, message]) => {
  expect(() => read(args, files)).toThrow(message);
});
