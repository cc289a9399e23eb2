import type { SecretSync } from '../resources/secret-sync.ts';
import { nextSyncOf } from '../resources/status.ts';
import { SECOND } from '../text/duration.ts';

/** How long a timer and its sync are given before the sweep stands in. */
const GRACE_MS = 3 * SECOND;

export function isOverdue({ metadata, status }: SecretSync, now: number): boolean {
  return !metadata.deletionTimestamp && (nextSyncOf(status) ?? Infinity) < now - GRACE_MS;
}
