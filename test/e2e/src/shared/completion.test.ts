import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import { describe } from 'vitest';
import { sharedTest } from '@freshet/harness/fixtures';
import { fromDriver } from '@freshet/harness/tenant';
import { ROOT } from '@freshet/harness/world';

const test = sharedTest.extend({
  /** Runs a script in bash, with the package's executables on PATH as npm links them. */
  async bash({ t, world }, use) {
    const folder = world.sandbox.group.file(`bin-${t.namespace}`);
    mkdirSync(folder);
    const { bin } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
    for (const [name, file] of Object.entries(bin)) symlinkSync(ROOT + file, `${folder}/${name}`);
    const env = { ...world.sandbox.env, PATH: folder + delimiter + process.env.PATH };
    await use(
      async (script, ...args) =>
        (await promisify(execFile)('bash', ['-c', script, 'bash', ...args], { env })).stdout,
    );
  },
});

describe.concurrent('in a shell', () => {
  test('bash completes commands, flags and names', async ({ t, bash, expect }) => {
    await t.sync('db', fromDriver('k', { suspend: true }));
    const script = `eval "$(freshet completion bash)"
      for COMP_LINE; do COMP_POINT=\${#COMP_LINE}; _freshet; echo "\${COMPREPLY[*]}"; done`;
    const lines = ['freshet hi', 'freshet history --un', `freshet tree --namespace=${t.namespace} `];
    expect(await bash(script, ...lines)).toBe('history\n--until\ndb\n');
  });

  test("kubectl's plugin speaks of itself, and completes", async ({ bash, expect }) => {
    const help = await bash('kubectl-freshet history --help');
    expect(help).toMatch(/^Usage: kubectl freshet history .*\n {2}kubectl freshet history db/s);
    expect(help).not.toMatch(/^ +freshet /m);
    expect(await bash('kubectl_complete-freshet render --values ""')).toBe(':0\n');
  });
});
