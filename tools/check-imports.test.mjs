import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const CHECK = fileURLToPath(new URL('check-imports.mjs', import.meta.url));

/** Runs the check in a workspace that holds these files. An object is written as JSON. */
function check(files) {
  const cwd = mkdtempSync(join(tmpdir(), 'freshet-imports-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const group of ['libs', 'services', 'test']) mkdirSync(join(cwd, group));
  for (const [path, content] of Object.entries({ 'package.json': { devDependencies: {} }, ...files })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const { status, stderr } = spawnSync(process.execPath, [CHECK], { cwd, encoding: 'utf8' });
  return { status, problems: stderr.replaceAll('libs/a/src/', '').trim().split('\n') };
}

test('every kind of cycle fails the check, and two paths to one file do not', { timeout: 30_000 }, () => {
  const { status, problems } = check({
    'libs/a/package.json': { name: '@freshet/a', dependencies: { '@freshet/b': '*' } },
    'libs/b/package.json': { name: '@freshet/b', devDependencies: { '@freshet/a': '*' } },
    'libs/b/src/index.ts': '',
    'libs/a/src/dynamic-1.ts': "export const load = () => import('./dynamic-2.ts');",
    'libs/a/src/dynamic-2.ts': "import { load } from './dynamic-1.ts';",
    'libs/a/src/export-1.ts': "export type * from './export-2.ts';",
    'libs/a/src/export-2.ts': "export { type A } from './export-1.ts';",
    'libs/a/src/type-1.ts': "import type { B } from './type-2.ts';",
    'libs/a/src/type-2.ts': "import type { A } from './type-1.ts';",
    'libs/a/src/top.ts': "import './middle.ts'; import './bottom.ts';",
    'libs/a/src/middle.ts': "import './bottom.ts';",
    'libs/a/src/bottom.ts': '',
  });
  expect(problems).toEqual([
    'Import cycle: dynamic-1.ts -> dynamic-2.ts -> dynamic-1.ts',
    'Import cycle: export-1.ts -> export-2.ts -> export-1.ts',
    'Import cycle: type-1.ts -> type-2.ts -> type-1.ts',
    'Dependency cycle: @freshet/a -> @freshet/b -> @freshet/a',
  ]);
  expect(status).toBe(1);
});
