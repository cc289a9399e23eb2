import { expect, test } from 'vitest';
import { problemWith } from './import-rules.mjs';

test.for([
  ['services/syncer', '@freshet/kube/settings', /^fine$/],
  ['services/syncer', './decide.ts', /^fine$/],
  ['services/syncer', '@freshet/watcher', /may not import/],
  ['services/scheduler', '@freshet/kube', /may not import/],
  ['libs/backends', '@freshet/kube', /may not import/],
  ['services/watcher', '@freshet/backends/specs', /^fine$/],
  ['services/watcher', '@freshet/backends', /may not import/],
  ['libs/api', '../../bus/src/bus.ts', /leaves the project/],
  ['services/syncer', 'ioredis', /does not list it/],
])('%s importing %s', ([project, specifier, verdict]) => {
  const declared = ['@freshet/backends', '@freshet/kube', '@freshet/watcher'];
  expect(problemWith({ project, file: `${project}/src/main.ts`, specifier, declared }) ?? 'fine').toMatch(
    verdict,
  );
});
