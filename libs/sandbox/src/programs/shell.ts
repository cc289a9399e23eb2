import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(name: string): string | undefined {
  const folders = (process.env['PATH'] ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

/** Runs an installer in the foreground, with its progress on standard error. */
export function runInstaller(
  file: string,
  args: string[],
  options: { cwd: string; env?: Record<string, string> },
): Promise<void> {
  return new Promise((done, fail) => {
    const child = spawn(file, args, {
      cwd: options.cwd,
      env: { ...process.env, ...options.env },
      stdio: ['ignore', 2, 2],
    });
    const stop = (): boolean => child.kill('SIGTERM');
    process.once('exit', stop);
    child.once('error', fail).once('exit', (code) => {
      process.off('exit', stop);
      if (code === 0) done();
      else fail(new Error(`${basename(file)} failed`));
    });
  });
}
