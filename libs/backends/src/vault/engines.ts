import { earliest, isFarAhead, type Json, parseTime, SECOND } from '@freshet/api';
import type { Lease, Reading } from '../provider.ts';
import { sshCertificateExpiry } from './certificates.ts';
import { after } from './seconds.ts';

const TTL_ROUNDING_MS = 2 * SECOND;

export interface Circumstances {
  /** When the request was sent. */
  began: number;
  lease: Lease | undefined;
  /** Freshet was given the token, and cannot get another. */
  isStaticToken: boolean;
  isWrite: boolean;
  memo: string | undefined;
}

/** What an engine other than KV gave: a leased credential, a static role's, or the answer to a write. */
export function engineReading(data: Json, circumstances: Circumstances): Reading {
  if (data.get('last_vault_rotation')) return staticRoleReading(data, circumstances);
  const { lease, isStaticToken, isWrite, memo } = circumstances;
  const ownExpiry = expiryIn(data, circumstances);
  const tokenExpiry = lease?.loginEndsAt;
  const expiresAt = earliest([lease?.endsAt, tokenExpiry, ownExpiry]);
  const reading = {
    value: data,
    expiresAt,
    issued: lease !== undefined || isWrite || ownExpiry !== undefined,
    // No renewal moves the end that is written into a certificate or a token.
    lease: lease && { ...lease, isRenewable: lease.isRenewable && ownExpiry === undefined },
    endsWithCredentials: lease !== undefined && isStaticToken,
  };
  if (!reading.endsWithCredentials || expiresAt === undefined || expiresAt !== tokenExpiry) return reading;

  // While nobody renews the token, each new lease ends with the last, and issuing them would only restart pods.
  const isFinal = Math.abs(expiresAt - Number(memo)) <= TTL_ROUNDING_MS;
  return { ...reading, isFinal, refreshAt: isFinal ? expiresAt : undefined, memo: String(expiresAt) };
}

/** The end of a credential that has one of its own, whatever its lease says. */
function expiryIn(data: Json, { began, isWrite }: Circumstances): number | undefined {
  if (isWrite && data.get('certificate')) return after(0, data.get('expiration'));
  if (isWrite && data.get('signed_key')) return sshCertificateExpiry(data.get('signed_key')?.text ?? '');
  if (!data.get('token')) return undefined;
  // The identity engine names the token's audience, and the Google Cloud engine its end.
  return data.get('client_id') ? after(began, data.get('ttl')) : after(0, data.get('expires_at_seconds'));
}

/**
 * Around a rotation, Vault can give the old password with a ttl that is already reset. So the time at which
 * the rotation was due stands until the stamp moves, and once it is past, the syncer reads again with backoff.
 */
function staticRoleReading(data: Json, { began, memo = '' }: Circumstances): Reading {
  const [stamp = '', period, schedule] = ['last_vault_rotation', 'rotation_period', 'rotation_schedule'].map(
    (name) => data.get(name)?.text,
  );
  const epoch = `${stamp} ${period ?? schedule}`.slice(0, 128);
  const rotated = parseTime(stamp);
  const byPeriod = rotated.ok ? after(rotated.value, data.get('rotation_period')) : undefined;
  const remembered = memo.startsWith(`${epoch} `) ? Number(memo.slice(epoch.length)) : NaN;

  // The ttl is rounded to whole seconds.
  const byTtl = (after(began, data.get('ttl')) ?? began) + SECOND;
  // The memo comes from the status, so it may not put the rotation off.
  const isCredible = Number.isSafeInteger(remembered) && remembered > 0 && !isFarAhead(remembered, byTtl);

  const dueAt =
    (isCredible ? remembered : undefined) ??
    (byPeriod !== undefined && byPeriod <= began ? byPeriod : undefined) ??
    byTtl;

  // The ttl counts down, and would make every read a change.
  const value = data.members.filter(([name]) => name !== 'ttl');
  return { value, refreshAt: dueAt, memo: `${epoch} ${dueAt}` };
}
