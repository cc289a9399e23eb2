import { setFlagsFromString } from 'node:v8';

/** Trades a little speed for much memory. Call it before loading a service, since that alone grows the heap. */
export function tuneV8(): void {
  // Under a burst V8 would grow its young generation to 48 MB, for garbage that a smaller one collects as well.
  setFlagsFromString('--semi-space-growth-factor=1');
  // It would also let the old one grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  // Node 20 optimizes a function after so few calls that in a burst the compiling costs more than it saves.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000');
}
