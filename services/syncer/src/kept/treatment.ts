/** Whether a source's value is read, kept or replaced, and when its own time comes. */
import {
  abbreviate,
  ANNOTATIONS,
  type Backend,
  type Demands,
  earliest,
  isFarAhead,
  millisecondsOf,
  type Plan,
  planNextRead,
  pollAfter,
  pollingOf,
  recipeOf,
  requeueAtOf,
  type SecretSync,
  settingsOf,
  type Source,
} from '@freshet/api';
import type { Generated, Issued } from './values.ts';

export interface SourceState {
  sync: SecretSync;
  source: Source;
  /** Undefined for a stored value, and before the first read. */
  kept: Issued | Generated | undefined;
  backend?: Backend;
  /** A digest of the backend's credentials as they are now. */
  credentials?: string;
  /** The status vouches for the kept lease, and its renewal has not been given up. */
  canRenew?: boolean;
  /** The sync that issued it failed, so it has yet to reach the target. */
  isUnused?: boolean;
  /** When refresh.schedule was last edited. */
  cronSince?: number;
}

export interface Treatment {
  /** What a sync does now. To replace is to issue, or to generate. */
  use: 'read' | 'keep' | 'replace';
  renewAt?: number;
  replaceAt?: number;
}

export function treatmentOf(state: SourceState, demands: Demands, now: number): Treatment {
  const { sync, source, kept, backend, credentials } = state;
  if (!kept) return { use: source.generate ? 'replace' : 'read' };
  if (kept.origin !== originOf(source, backend)) return { use: 'replace' };
  const askedAt = isFarAhead(kept.askedAt, now) ? 0 : kept.askedAt;
  const isAsked = (time = 0): boolean => time > askedAt;

  if ('as' in kept) {
    const every = millisecondsOf(source.generate?.rotateEvery ?? 'never');
    return replaceOrKeep(now, isAsked(demands.rotate), {
      replaceAt: every && Math.ceil(kept.madeAt + every),
    });
  }

  if (kept.credentials !== undefined && kept.credentials !== credentials) return { use: 'replace' };
  const ownIds = [source.key, ...(kept.ids ?? [])].map((id) => demands.ids?.[abbreviate([id])]);
  const isDemanded =
    [demands.rotate, demands.all, ...ownIds].some((time) => isAsked(time)) ||
    (requeueTokenOf(sync) ?? kept.token) !== kept.token ||
    (requeueAtOf(sync.metadata.annotations, kept.madeAt) ?? Infinity) <= now;
  return replaceOrKeep(now, isDemanded, timesOf(state, kept, now));
}

function replaceOrKeep(now: number, isDemanded: boolean, times: Omit<Treatment, 'use'>): Treatment {
  return { use: isDemanded || (times.replaceAt ?? Infinity) <= now ? 'replace' : 'keep', ...times };
}

function timesOf(
  { sync, source, backend, canRenew, isUnused, cronSince = 0 }: SourceState,
  kept: Issued,
  now: number,
): Omit<Treatment, 'use'> {
  const { metadata, spec } = sync;
  // A value that expires has no default interval, which would only pile up credentials.
  const { interval, cron } = pollingOf(spec, backend && kept.expiresAt === undefined ? [backend] : []);
  const polls = [
    pollAfter(metadata.uid, kept.madeAt, { interval }),
    pollAfter(metadata.uid, Math.max(kept.madeAt, isFarAhead(cronSince, now) ? 0 : cronSince), { cron }),
  ];
  const poll = isUnused ? undefined : earliest(polls);
  const ownTime = kept.replaceAt ?? planOf(metadata.uid, kept).planned;
  const isRenewed = source.lease?.renew && kept.lease?.isRenewable && canRenew && now < (kept.expiresAt ?? 0);
  return isRenewed
    ? { renewAt: ownTime, replaceAt: earliest([poll, kept.expiresAt]) }
    : { replaceAt: earliest([poll, ownTime]) };
}

export function planOf(uid: string, kept: Issued): Plan {
  const { madeAt, receivedAt, renewedAt, backoffs, refreshAt, isFinal } = kept;
  return planNextRead({
    uid,
    began: renewedAt ?? madeAt,
    ended: renewedAt ?? receivedAt,
    backoffs,
    refreshAt: [refreshAt ?? []].flat(),
    expiresAt: isFinal ? [] : [kept.expiresAt ?? kept.detectedExpiry ?? []].flat(),
  });
}

/** Changes when an edit calls for a new value. Which CAs are trusted is no part of an address or a login. */
export function originOf({ generate }: Source, backend: Backend | undefined): string {
  if (generate) return abbreviate([recipeOf(generate.password)]);
  const withoutCas = (name: string, value: unknown): unknown =>
    name.startsWith('caBundle') ? undefined : value;
  return abbreviate([backend && JSON.stringify(settingsOf(backend.spec), withoutCas)]);
}

export function requeueTokenOf({ metadata, status }: SecretSync): string | undefined {
  const token = metadata.annotations?.[ANNOTATIONS.requeue] || status?.lastHandledRequeue;
  return token && abbreviate([token]);
}
