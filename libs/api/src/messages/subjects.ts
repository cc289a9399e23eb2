import type { FreshetEvent } from './events.ts';

export const REQUEUE_SUBJECT = 'freshet.requeue';
export const DUE_SUBJECT = 'freshet.due';
export const EVENTS_SUBJECT = 'freshet.events';

export const DUE_STREAM = 'FRESHET_DUE';
export const EVENTS_STREAM = 'FRESHET_EVENTS';

/** The name comes last because it may hold dots. */
export function objectTokens(
  kind: string,
  { namespace, name }: { namespace?: string; name: string },
): string {
  return `${kind.toLowerCase()}.${namespace || '_'}.${name}`;
}

export function eventSubject(event: FreshetEvent): string {
  const subject = `${EVENTS_SUBJECT}.${event.what}`;
  if ('requestId' in event.data) return subject;
  return `${subject}.${objectTokens(event.data.kind, event.data)}`;
}
