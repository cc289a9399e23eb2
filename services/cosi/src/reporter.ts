import {
  ANNOTATIONS,
  formatTime,
  keyOf,
  MINUTE,
  type ObjectEventData,
  type ObjectMeta,
  SECOND,
} from '@freshet/api';
import type { Bus } from '@freshet/bus';
import type { Metrics } from '@freshet/refresh';
import type { Logger } from '@freshet/runtime';
import { type Attempt, nextGrant } from './agenda.ts';
import type { State } from './state.ts';

/** Once the driver has answered, giving up means another grant, so an outage is worth sitting out. */
export const PATIENCE_MS = MINUTE;

/** Tells the world what happened: NATS events, metrics and the log. */
export class Reporter {
  constructor(
    private readonly bus: Bus,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {}

  async attempted(metadata: ObjectMeta, { trigger, began, outcome }: Attempt, state: State): Promise<void> {
    const { reason = '', message = '' } = state;
    const renewal = outcome instanceof Error ? undefined : outcome;
    const changedKeys = renewal?.changedKeys ?? [];
    const what = !renewal ? 'failed' : changedKeys.length > 0 ? 'changed' : 'unchanged';
    const data = { ...eventDataOf(metadata, state), trigger, changedKeys, reason, message };
    // A change that is reported again after a crash has the same id.
    const id =
      what === 'changed' ? [metadata.uid, ...Object.values(state.reported ?? {})].join('-') : undefined;
    await this.bus.emit({ what, data }, { id, patienceMs: PATIENCE_MS });

    this.metrics.syncs.inc({ result: what, reason, trigger });
    this.metrics.syncSeconds.observe((Date.now() - began) / SECOND);
    const level = ({ changed: 'info', unchanged: 'debug', failed: 'warn' } as const)[what];
    this.log[level](
      { object: keyOf(metadata), trigger, reason, changedKeys, nextSync: data.nextSync },
      renewal ? what : message,
    );
  }

  async expired(metadata: ObjectMeta, state: State): Promise<void> {
    const message = 'The credentials have expired; the driver must answer a repeated grant with new ones';
    const data = { ...eventDataOf(metadata, state), reason: 'Expired', message };
    await this.bus.emit({ what: 'expired', data }, { id: `${metadata.uid}-expired-${state.expiresAt}` });
    this.log.warn({ object: keyOf(metadata), reason: 'Expired' }, message);
  }

  async rejected(metadata: ObjectMeta, problem: string): Promise<void> {
    const message = `${ANNOTATIONS.requeueAt} on BucketAccess ${keyOf(metadata)}: ${problem}`;
    const requestId = `${metadata.uid}-${metadata.resourceVersion}`;
    await this.bus.emit({ what: 'rejected', data: { requestId, message } });
    this.log.warn({ object: keyOf(metadata), reason: 'InvalidAnnotation' }, message);
  }

  deleted({ namespace = '', name, uid }: ObjectMeta): void {
    const data = { kind: 'BucketAccess', namespace, name };
    this.bus
      .emit({ what: 'deleted', data }, { id: `deleted-${uid}`, patienceMs: PATIENCE_MS })
      .catch((error: unknown) => this.log.warn({ error, object: keyOf(data) }, 'cannot report a deletion'));
  }
}

function eventDataOf({ namespace = '', name, annotations }: ObjectMeta, state: State): ObjectEventData {
  const [lastSync, nextSync, expiresAt] = [
    state.lastSync,
    nextGrant(state, annotations)?.at,
    state.expiresAt,
  ].map((time) => (time === undefined ? undefined : formatTime(time)));
  return { kind: 'BucketAccess', namespace, name, lastSync, nextSync, expiresAt };
}
