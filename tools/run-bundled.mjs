import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** Runs the entry point `main` of a project under test/. Node 20 cannot load the harness's TypeScript. */
export async function runBundled(project, entryPoints) {
  // As deep in the workspace as the harness's own files, which find the built command by a relative path.
  const outdir = join(project, 'dist');
  await build({
    absWorkingDir: project,
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [
      {
        name: 'workspace only',
        setup: (bundler) =>
          bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
            path.startsWith('@freshet/') ? undefined : { external: true },
          ),
      },
    ],
  });
  await import(pathToFileURL(join(outdir, 'main.mjs')).href);
}
