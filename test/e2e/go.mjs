// npm run test:go -- [FLAG OF go test]...
import { fileURLToPath } from 'node:url';
import { runBundled } from '../../tools/run-bundled.mjs';

await runBundled(fileURLToPath(new URL('.', import.meta.url)), ['src/go/main.ts']);
