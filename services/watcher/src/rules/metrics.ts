import { type Registry, scrapedGauge } from '@freshet/runtime';
import type { Rules } from './rules.ts';

export function observeRules(registry: Registry, rules: Rules): void {
  scrapedGauge(
    registry,
    {
      name: 'freshet_wake_loops',
      help: 'Objects that a RequeueRule wakes again and again, and whose wake-ups are backing off.',
    },
    () => [[{}, rules.watches.flatMap((watch) => watch.looping()).length]],
  );
}
