import {
  bookkeepingOf,
  conditionOf,
  formatTime,
  isFailing,
  isSuspended,
  PROBLEMS,
  problemsOf,
  readyOf,
  restartProblemOf,
  type SecretSync,
} from '@freshet/api';
import type { Colour } from '../output/terminal.ts';

/** The most pressing first. */
export const STATES = [...PROBLEMS, 'pending', 'suspended', 'synced'] as const;
export type State = (typeof STATES)[number];

export const COLOURS: Record<State, Colour> = {
  expired: 'red',
  failing: 'red',
  overdue: 'red',
  expiring: 'yellow',
  pending: 'yellow',
  suspended: 'dim',
  synced: 'green',
};

export interface Summary {
  namespace: string;
  name: string;
  state: State;
  reason?: string;
  message?: string;
  lastSync?: string;
  nextSync?: string;
  expiresAt?: string;
  /** When a lease is next renewed. */
  nextRenewal?: string;
}

export function summarize(sync: SecretSync, now: number): Summary {
  const { namespace, name } = sync.metadata;
  const { lastSync, nextSync, expiresAt } = sync.status ?? {};
  const restarted = conditionOf(sync.status, 'Restarted');
  const isSecondary = isFailing(sync.status) || (isSuspended(sync) && !restartProblemOf(sync.status));
  const { reason, message } =
    restarted?.status === 'False' && !isSecondary ? restarted : (readyOf(sync.status) ?? {});
  const renewal = isSuspended(sync) ? undefined : bookkeepingOf(sync.status).kept?.renewal;
  const times = { lastSync, nextSync, expiresAt, nextRenewal: renewal && formatTime(renewal.at) };
  return { namespace, name, state: stateOf(sync, now), reason, message, ...times };
}

function stateOf(sync: SecretSync, now: number): State {
  const { metadata, status } = sync;
  const [problem] = problemsOf(sync, now);
  if (problem && problem !== 'expiring') return problem;
  if (status?.observedGeneration !== metadata.generation) return 'pending';
  return problem ?? (isSuspended(sync) ? 'suspended' : 'synced');
}

export function byUrgency(a: Summary, b: Summary): number {
  const expiry = ({ expiresAt }: Summary): number =>
    expiresAt ? Date.parse(expiresAt) : Number.MAX_SAFE_INTEGER;
  return STATES.indexOf(a.state) - STATES.indexOf(b.state) || expiry(a) - expiry(b);
}

export function needsAttention({ state }: Summary): boolean {
  return state === 'expired' || state === 'failing' || state === 'overdue';
}
