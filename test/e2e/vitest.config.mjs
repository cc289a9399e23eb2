import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'src/harness/fetch-programs.ts',
    // One process for all files, so that those in shared/ use one cluster.
    isolate: false,
    fileParallelism: false,
    maxConcurrency: 6,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
