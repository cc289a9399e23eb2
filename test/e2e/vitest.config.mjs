import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Vitest's first run goes by the size of a file, and would end with a short file of long waits, on idle cores. */
class DisruptiveFirst extends BaseSequencer {
  async sort(files) {
    const isShared = ({ moduleId }) => Number(moduleId.includes('/src/shared/'));
    return (await super.sort(files)).toSorted((a, b) => isShared(a) - isShared(b));
  }
}

export default defineConfig({
  test: {
    globalSetup: '../harness/src/fetch-programs.ts',
    // The tests mostly wait, so three files run at once. Those of shared/ use one cluster in each process.
    isolate: false,
    maxWorkers: 3,
    maxConcurrency: 6,
    sequence: { sequencer: DisruptiveFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
