import { runBundled } from '../../tools/run-bundled.mjs';

await runBundled(import.meta.dirname, { main: './src/main.ts' });
