/**
 * By default Vault locks an AppRole, for all of its users, after five refused logins that each came within 15
 * minutes of the last. Retrying a wrong secret ID would get there in seconds.
 */
import { MINUTE, SyncFailure } from '@freshet/api';

const MAX_REFUSALS = 2;
const PAUSE_MINUTES = 16;

/** By identity, which includes the secret ID, so a corrected one is tried at once. */
const refusals = new Map<string, { count: number; expiry: NodeJS.Timeout }>();

export function noteRefusal(identity: string): void {
  const before = refusals.get(identity);
  clearTimeout(before?.expiry);
  const expiry = setTimeout(() => refusals.delete(identity), PAUSE_MINUTES * MINUTE).unref();
  refusals.set(identity, { count: (before?.count ?? 0) + 1, expiry });
}

export function checkLockoutRisk(identity: string, path: string): void {
  if ((refusals.get(identity)?.count ?? 0) < MAX_REFUSALS) return;
  const pause = `So that Vault does not lock the role, these are not tried again for ${PAUSE_MINUTES} minutes`;
  throw new SyncFailure(
    'Denied',
    `the login at ${path} was refused; correct roleId or the secret ID. ${pause}`,
  );
}
