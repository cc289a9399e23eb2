import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath, isExecutable, runInstaller } from './shell.ts';

// An environment cannot be moved into place, so a marker tells a whole one from an interrupted one.
const MARKER = '.complete';

export function findInCondaCache(cache: string, name: string, environment = 'conda'): string | undefined {
  const file = join(cache, environment, 'bin', name);
  return existsSync(join(cache, environment, MARKER)) && isExecutable(file) ? file : undefined;
}

export async function installFromConda(
  cache: string,
  packages: readonly string[],
  environment = 'conda',
): Promise<void> {
  const installer = ['micromamba', 'mamba', 'conda'].map(findOnPath).find(Boolean);
  if (!installer) {
    throw new Error(
      'none of micromamba, mamba and conda is on PATH; with one of them, it is fetched from conda-forge',
    );
  }
  const prefix = join(cache, environment);
  const isWhole = existsSync(join(prefix, MARKER));
  rmSync(isWhole ? join(prefix, MARKER) : prefix, { recursive: true, force: true });
  await runInstaller(
    installer,
    [
      isWhole ? 'install' : 'create',
      '--yes',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
      ...packages,
    ],
    {
      cwd: cache,
      env: { MAMBA_ROOT_PREFIX: join(cache, 'mamba'), CONDA_PKGS_DIRS: join(cache, 'mamba', 'pkgs') },
    },
  );
  writeFileSync(join(prefix, MARKER), '');
}
