import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '@freshet/harness/world';
import { cacheFolder } from '@freshet/sandbox';

/** What a user gets from a built checkout. */
function buildIn(folder: string) {
  return {
    executable: join(folder, 'dist/freshet.js'),
    chart: join(folder, 'deploy/helm/freshet'),
    async connect(url: string) {
      const client = await import(pathToFileURL(join(folder, 'dist/client/index.js')).href);
      return client.connect(url);
    },
  };
}

const folderOf = (commit: string) => join(cacheFolder(), 'releases', commit);

export const currentBuild = buildIn(ROOT);

/** It exists once `buildRelease` has run. */
export const releasedBuild = (commit: string) => buildIn(folderOf(commit));

/** Builds a commit with its own packages, unless the cache has it. */
export function buildRelease(commit: string) {
  const folder = folderOf(commit);
  if (existsSync(folder)) return;
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).status !== 0) {
    throw new Error(
      `The upgrade tests build the released commit ${commit}, which git cannot find here. ` +
        'In a shallow clone, run `git fetch --unshallow`. In a GitHub workflow, give actions/checkout ' +
        '`fetch-depth: 0`. In a copy without history, clone the repository instead.',
    );
  }

  console.error(`Building the released commit ${commit} in ${folder}`);
  mkdirSync(dirname(folder), { recursive: true });
  // It is moved into place at the end, so that an interrupted build is never taken for a whole one.
  const draft = mkdtempSync(`${folder}-`);
  const run = (cwd, file, ...args) => execFileSync(file, args, { cwd, stdio: ['ignore', 2, 2] });
  try {
    run(ROOT, 'git', 'archive', '--output', join(draft, 'source.tar'), commit);
    run(draft, 'tar', '-xf', 'source.tar');
    run(
      draft,
      'npm',
      'ci',
      '--include=dev',
      '--ignore-scripts',
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
    );
    run(draft, 'npm', 'run', '--silent', 'prepare');
    // A run in another checkout may have finished first.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
