import { mkdirSync } from 'node:fs';
import { withCacheLock } from './cache-lock.ts';
import { findInCondaCache, installFromConda } from './conda.ts';
import { cacheFolder, type Progress } from './locate.ts';
import { findOnPath } from './shell.ts';

const PROGRAM = 'moto_server';
const ENVIRONMENT = 'moto';

/**
 * The AWS emulator is large and only tests need it, so it stays out of the catalogue and has an environment of
 * its own. PATH comes last, because pip installs the command also without the packages that it needs to serve.
 */
export async function locateMoto(progress: Progress): Promise<string> {
  const cache = cacheFolder();
  const cached = (): string | undefined => findInCondaCache(cache, PROGRAM, ENVIRONMENT);
  let cause = 'its package does not hold it';
  if (!cached()) {
    mkdirSync(cache, { recursive: true });
    const onWait = (): void => progress(`Waiting for another process that is filling ${cache}`);
    await withCacheLock(cache, onWait, async () => {
      if (cached()) return;
      progress(`Fetching moto from conda-forge into ${cache}`);
      await installFromConda(cache, ['moto', 'flask', 'flask-cors'], ENVIRONMENT).catch((error: Error) => {
        cause = error.message;
      });
    });
  }
  const file = cached() ?? findOnPath(PROGRAM);
  if (!file)
    throw new Error(`Cannot get ${PROGRAM}: ${cause}. Put it on PATH, as pip install 'moto[server]' does.`);
  return file;
}
