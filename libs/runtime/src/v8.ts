import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** V8 would go on to 32 MiB, which saves little more time. With much less, collecting it slows each sync down. */
const YOUNG_GENERATION_BYTES = 16 * 1024 * 1024;

/** Sets V8 up for a small process with bursts of work. */
export function tuneV8(): void {
  limitYoungGeneration();
  // V8 would let the old generation grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Node 20 optimizes a function after so few calls, and inlines so much, that in a burst the compiling costs more
  // than it saves.
  if (process.versions.node.startsWith('20.'))
    setFlagsFromString('--interrupt-budget=400000 --max-inlined-bytecode-size-cumulative=200');
  // Optimizing undici's parser, which is WebAssembly, would take 30 MB for a moment.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
}

// Its size can be set only on Node's command line, so its growth is switched off instead. V8 shrinks it while the
// process is idle, and then it must be able to grow again.
function limitYoungGeneration(): void {
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const mayGrow = (young?.space_size ?? 0) < YOUNG_GENERATION_BYTES;
    setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
  }).observe({ type: 'gc' });
}
