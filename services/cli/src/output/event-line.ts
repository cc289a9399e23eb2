import { keyOf, type RequeueTarget } from '@freshet/api';
import type { FreshetEvent, ObjectEventData } from '@freshet/client';
import { type Colour, paint } from './terminal.ts';

export const EVENT_COLOURS: Record<string, Colour> = {
  changed: 'green',
  woken: 'green',
  unchanged: 'dim',
  failed: 'red',
  expired: 'red',
  rejected: 'red',
  skipped: 'yellow',
  deleted: 'yellow',
  matched: 'cyan',
};

/** One event for a person to read. */
export function eventLine(event: FreshetEvent): string {
  const what = event.type.replace('dev.freshet.', '');
  return `${clockTime(event.time)}  ${paint(EVENT_COLOURS[what], what.padEnd(9))}  ${paint(undefined, detailsOf(event))}`;
}

export function describeTarget({
  name,
  namespace,
  id,
  selector,
  backend,
  clusterBackend,
}: RequeueTarget): string {
  if (name) return keyOf({ namespace, name });
  const [field, value] =
    Object.entries({ id, selector, backend, clusterBackend }).find(([, given]) => given) ?? [];
  return `${field} ${value}${namespace ? ` in ${namespace}` : ''}`;
}

function detailsOf({ data }: FreshetEvent): string {
  if ('count' in data) return `${describeTarget(data)}: ${data.count} matched`;
  return 'requestId' in data ? `request ${data.requestId}: ${data.message}` : objectDetails(data);
}

function objectDetails(data: ObjectEventData): string {
  const { trigger, changedKeys = [], nextSync, expiresAt, reason, message } = data;
  const parts = [
    data.kind === 'SecretSync' ? keyOf(data) : `${data.kind} ${keyOf(data)}`,
    reason && reason !== 'Synced' && reason !== 'Woken' && `${reason}: ${message}`,
    changedKeys.length > 0 && `keys=${changedKeys.join(',')}`,
    trigger && `trigger=${trigger}`,
    nextSync && `next=${clockTime(nextSync)}`,
    expiresAt && `expires=${clockTime(expiresAt)}`,
  ];
  return parts.filter(Boolean).join('  ');
}

/** Local time, with the date unless that is today's. */
function clockTime(time: string): string {
  const date = new Date(time);
  const [day, clock = ''] = new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, -1)
    .split('T');
  return date.toDateString() === new Date().toDateString() ? clock : `${day}T${clock}`;
}
