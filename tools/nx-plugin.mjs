// Gives every project its targets, so that a new one declares none. nx.json has their inputs.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

function targetsOf(project, workspaceRoot) {
  const inProject = (command) => ({ command, options: { cwd: project } });
  const checks = ['prettier --check', 'oxlint --type-aware --deny-warnings', 'node tools/check-imports.mjs'];
  const isTyped = existsSync(join(workspaceRoot, project, 'tsconfig.json'));
  return {
    lint: { command: checks.map((check) => `${check} ${project}`).join(' && ') },
    ...(isTyped && { typecheck: inProject('tsc') }),
    test: inProject('vitest run --passWithNoTests'),
  };
}

export const createNodesV2 = [
  '{libs,services,test}/*/package.json',
  (manifests, _options, { workspaceRoot }) =>
    manifests.map((manifest) => {
      const project = dirname(manifest);
      return [manifest, { projects: { [project]: { targets: targetsOf(project, workspaceRoot) } } }];
    }),
];
