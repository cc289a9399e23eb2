import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { withCacheLock } from './cache-lock.ts';
import { PROGRAM_NAMES, type ProgramName, type ProgramPaths, sourceOf } from './catalogue.ts';
import { findInCondaCache, installFromConda } from './conda.ts';
import { findInDebianCache, unpackFromDebian } from './debian.ts';
import { findOnPath } from './shell.ts';

export type Progress = (line: string) => void;

export function cacheFolder(): string {
  return resolve(process.env['XDG_CACHE_HOME'] || join(homedir(), '.cache'), 'freshet');
}

/** Finds each program on PATH, else in the user's cache, which it fills as needed. */
export async function locatePrograms(progress: Progress): Promise<ProgramPaths> {
  const cache = cacheFolder();
  const find = (name: ProgramName): string | undefined =>
    findOnPath(name) ?? findInCondaCache(cache, name) ?? findInDebianCache(cache, name);
  const missing = (): ProgramName[] => PROGRAM_NAMES.filter((name) => !find(name));

  if (missing().length > 0) {
    mkdirSync(cache, { recursive: true });
    const onWait = (): void => progress(`Waiting for another process that is filling ${cache}`);
    const causes = await withCacheLock(cache, onWait, () => fetchPrograms(cache, missing(), progress));
    if (missing().length > 0) throw new Error(adviceOn(missing(), causes));
  }
  return Object.fromEntries(PROGRAM_NAMES.map((name) => [name, find(name)])) as ProgramPaths;
}

/** Returns why each program that could not be fetched could not. */
async function fetchPrograms(
  cache: string,
  names: ProgramName[],
  progress: Progress,
): Promise<Map<ProgramName, string>> {
  const causes = new Map<ProgramName, string>();
  const fetch = async (batch: ProgramName[], origin: string, install: () => Promise<void>): Promise<void> => {
    if (batch.length === 0) return;
    progress(`Fetching ${batch.join(', ')} from ${origin} into ${cache}`);
    await install().catch((error: Error) => batch.forEach((name) => causes.set(name, error.message)));
  };

  const fromConda = names.filter((name) => sourceOf(name).conda);
  const packages = new Set(fromConda.flatMap((name) => sourceOf(name).conda ?? []));
  await fetch(fromConda, 'conda-forge', () => installFromConda(cache, [...packages]));
  for (const name of names.filter((candidate) => !sourceOf(candidate).conda)) {
    await fetch([name], 'Debian', () => unpackFromDebian(cache, name));
  }
  return causes;
}

function adviceOn(names: ProgramName[], causes: Map<ProgramName, string>): string {
  const paragraphs = names.map((name) => {
    const { linux, macos } = sourceOf(name);
    return `${name}: ${causes.get(name) ?? 'its package does not hold it'}\n  Linux: ${linux}\n  macOS: ${macos}`;
  });
  return [`Cannot get ${names.join(', ')}. Put each on PATH, and try again.`, ...paragraphs].join('\n\n');
}
