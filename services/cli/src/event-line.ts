import { styleText } from 'node:util';
import { type CloudEvent, keyOf, type ObjectEventData, printable, type RequeueTarget } from '@freshet/api';

const COLOURS: Record<string, Parameters<typeof styleText>[0]> = {
  changed: 'green',
  failed: 'red',
  expired: 'red',
  rejected: 'red',
  deleted: 'yellow',
  matched: 'cyan',
};

/** One event for a person to read. It is coloured only on a terminal. */
export function eventLine(event: CloudEvent): string {
  const what = printable(event.type.replace('dev.freshet.', ''));
  const label = styleText(COLOURS[what] ?? 'dim', what.padEnd(9), { stream: process.stdout });
  return `${clockTime(event.time)}  ${label}  ${printable(detailsOf(event))}`;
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

function detailsOf(event: CloudEvent): string {
  if (event.type === 'dev.freshet.matched')
    return `${describeTarget(event.data)}: ${event.data.count} matched`;
  if (event.type === 'dev.freshet.rejected') return `request ${event.data.requestId}: ${event.data.message}`;
  return objectDetails(
    event.data,
    event.type === 'dev.freshet.failed' || event.type === 'dev.freshet.expired',
  );
}

function objectDetails(data: ObjectEventData, isFailure: boolean): string {
  const { trigger, changedKeys = [], nextSync, expiresAt, reason, message } = data;
  const parts = [
    keyOf(data),
    isFailure && `${reason}: ${message}`,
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
