import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '@freshet/runtime';

/** One installer at a time. The lock is a link to its holder's process id, so a dead holder's is taken over. */
export async function withCacheLock<T>(
  cache: string,
  onWait: () => void,
  work: () => Promise<T>,
): Promise<T> {
  const lock = join(cache, 'lock');
  for (let tries = 0; !tryLock(lock); tries++) {
    if (tries === 1) onWait();
    await sleep(250);
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

function tryLock(lock: string): boolean {
  try {
    symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  try {
    process.kill(Number(readlinkSync(lock)), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') rmSync(lock, { force: true });
  }
  return false;
}
