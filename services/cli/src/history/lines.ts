import { keyOf } from '@freshet/api';
import type { FreshetEvent } from '@freshet/client';
import { clockTime, eventLine } from '../output/event-line.ts';
import { paint } from '../output/terminal.ts';

/** A line for each event, but only one for an object's run of polls or retries that all end alike. */
export function historyLines(events: readonly FreshetEvent[]): string[] {
  const runs: [FreshetEvent, ...FreshetEvent[]][] = [];
  const lastRuns = new Map<string, { outcome: string | undefined; run: FreshetEvent[] }>();
  for (const event of events) {
    const object = 'requestId' in event.data ? '' : `${event.data.kind} ${keyOf(event.data)}`;
    const outcome = routineOutcomeOf(event);
    const last = lastRuns.get(object);
    if (outcome !== undefined && last?.outcome === outcome) {
      last.run.push(event);
    } else {
      const run: [FreshetEvent] = [event];
      runs.push(run);
      lastRuns.set(object, { outcome, run });
    }
  }
  return runs.map(([first, ...more]) => {
    const last = more.at(-1);
    return (
      eventLine(first) +
      (last ? paint('dim', `  (and ${more.length} more like it, until ${clockTime(last.time)})`) : '')
    );
  });
}

function routineOutcomeOf({ type, data }: FreshetEvent): string | undefined {
  if (type !== 'dev.freshet.unchanged' && type !== 'dev.freshet.failed') return undefined;
  const isRoutine = (data.trigger === 'schedule' || data.trigger === 'retry') && !data.requests?.length;
  return isRoutine ? `${type} ${data.message}` : undefined;
}
