// Bundles the freshet command, the console's page and the client library into dist/.
// Each subcommand is a chunk of its own, so a service loads only its code.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { buildPage } from '@freshet/console-page/build';
import { build } from 'esbuild';
import { sharedHiddenClasses } from './build-spreads.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { version } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

// These packages do not say that their modules are free of side effects, so each service would load the models of
// every Kubernetes API, and BullMQ's backend for PostgreSQL.
const dropUnusedModules = {
  name: 'drop-unused-modules',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) =>
      /node_modules.(@kubernetes.client-node.dist|bullmq.dist.esm)\b/.test(resolveDir)
        ? { path: createRequire(`${resolveDir}/`).resolve(path), sideEffects: false }
        : undefined,
    );
  },
};

rmSync(`${root}dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { freshet: 'services/cli/src/main.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  // node-fetch uses whatwg-url, with its large tables, only where Node has no URL class.
  alias: { bullmq: 'bullmq/dist/esm/index.js', 'whatwg-url': 'node:url' },
  plugins: [dropUnusedModules, sharedHiddenClasses],
  // V8 keeps the source in memory, at two bytes a character if one comment is not ASCII. Names stay, for stack frames.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'linked',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  define: { FRESHET_VERSION: JSON.stringify(version) },
  banner: {
    js: [
      // The CommonJS dependencies call require for Node's own modules.
      "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
      // A user can do nothing about a deprecated function that a dependency calls.
      'process.noDeprecation ||= true;',
    ].join(' '),
  },
  logLevel: 'warning',
});

await buildPage(`${root}dist/console`);

await build({
  absWorkingDir: root,
  entryPoints: ['libs/client/src/index.ts'],
  outfile: 'dist/client/index.js',
  bundle: true,
  external: ['nats'],
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});
const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
const folders = ['--project', 'libs/client', '--rootDir', 'libs/client/src', '--outDir', 'dist/client'];
const tsc = fileURLToPath(import.meta.resolve('typescript/bin/tsc'));
execFileSync(process.execPath, [tsc, ...declarations, ...folders], { cwd: root, stdio: 'inherit' });
