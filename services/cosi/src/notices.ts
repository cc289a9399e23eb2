import {
  formatTime,
  type ObjectEventData,
  type ObjectMeta,
  attributionsOf,
  uniteRequests,
} from '@freshet/api';
import { expiryNotice, type Notice } from '@freshet/engine';
import type { State } from './state.ts';
import { type Attempt, nextGrant, requestsServedBy } from './steps.ts';

export function attemptNotice(
  metadata: ObjectMeta,
  attempt: Omit<Attempt, 'before'> & Partial<Pick<Attempt, 'before'>>,
  state: State,
): Notice {
  const { trigger, began, ended, before, outcome } = attempt;
  const served = before ? requestsServedBy(before.state, began) : [];
  const requests = attributionsOf(uniteRequests(served.flatMap(({ attribution }) => attribution ?? [])));
  const { reason = '', message = '', reported = {} } = state;
  const changedKeys = outcome instanceof Error ? [] : outcome.changedKeys;
  const what = outcome instanceof Error ? 'failed' : changedKeys.length > 0 ? 'changed' : 'unchanged';
  return {
    event: {
      what,
      data: { ...eventDataOf(metadata, state), trigger, changedKeys, reason, message, requests },
    },
    id: what === 'changed' ? [metadata.uid, ...Object.values(reported)].join('-') : undefined,
    timing: { began, ended },
  };
}

export function expiredNotice(metadata: ObjectMeta, state: State): Notice {
  const message = 'The credentials have expired; the driver must answer a repeated grant with new ones';
  return expiryNotice(metadata, eventDataOf(metadata, state), message);
}

export function deletedNotice({ namespace = '', name, uid }: ObjectMeta): Notice {
  return {
    event: { what: 'deleted', data: { kind: 'BucketAccess', namespace, name } },
    id: `deleted-${uid}`,
  };
}

function eventDataOf({ namespace = '', name, annotations }: ObjectMeta, state: State): ObjectEventData {
  const times = [state.lastSync, nextGrant(state, annotations)?.at, state.expiresAt];
  const [lastSync, nextSync, expiresAt] = times.map((time) =>
    time === undefined ? undefined : formatTime(time),
  );
  return { kind: 'BucketAccess', namespace, name, lastSync, nextSync, expiresAt };
}
