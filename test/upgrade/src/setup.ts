import { locateHelm, locatePrograms } from '@freshet/sandbox';
import { buildRelease } from './builds.ts';
import { RELEASES } from './releases.ts';

// Before any test, so that a first build or download does not count against a test's time.
export async function setup() {
  for (const { commit } of RELEASES) buildRelease(commit);
  await locatePrograms(console.error);
  await locateHelm(console.error);
}
