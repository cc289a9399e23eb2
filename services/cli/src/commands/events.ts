import { parseDuration, parseTime } from '@freshet/api';
import { followEvents } from '@freshet/bus';
import { connectOnce } from '../connect.ts';
import { eventLine } from '../event-line.ts';
import { UsageError } from '../usage-error.ts';

export interface EventsFlags {
  namespace?: string;
  since?: string;
  json?: boolean;
}

export async function events(flags: EventsFlags, settings: { natsUrl: URL[] }): Promise<void> {
  const since = flags.since === undefined ? undefined : startOf(flags.since);
  const stream = await followEvents(await connectOnce(settings.natsUrl), since);
  if (process.stderr.isTTY) process.stderr.write('Following events. Ctrl-C stops.\n');
  for await (const event of stream) {
    const namespace = 'namespace' in event.data ? event.data.namespace : undefined;
    if (flags.namespace && namespace !== flags.namespace) continue;
    process.stdout.write(`${flags.json ? JSON.stringify(event) : eventLine(event)}\n`);
  }
}

function startOf(since: string): number {
  const duration = parseDuration(since);
  if (duration.ok) return Math.max(0, Date.now() - duration.value);
  const time = parseTime(since);
  if (time.ok) return Math.max(0, time.value);
  throw new UsageError(`--since: ${/^\d{4}-/.test(since) ? time.problem : duration.problem}`);
}
