import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: './src/setup.ts',
    // The tests mostly wait, so the files run side by side.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
});
