import { runBundled } from '../../tools/run-bundled.mjs';

await runBundled(import.meta.dirname, {
  main: './src/main.ts',
  'bare-loop': './src/floors/bare-loop.ts',
  'mount-delays': './src/mount-delays.ts',
});
