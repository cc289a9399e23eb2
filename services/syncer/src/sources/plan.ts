import { hash } from 'node:crypto';
import { type Backend, bookkeepingOf, type Source, SyncFailure } from '@freshet/api';
import { type Allowance, type Provider, type Reading, readPrefix } from '@freshet/backends';
import { matcherFor } from '@freshet/content';
import type { Backpressure } from '@freshet/runtime';
import { idOf } from '../kept/values.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { resolveKey, resolvePrefix } from './resolve.ts';

/** What to ask of a backend for one source. Reads with the same identity give the same. */
export interface PlannedRead {
  identity: string;
  read: (allowance: Allowance, backpressure: Backpressure) => Promise<Reading>;
}

export async function planKeyRead(
  snapshot: Snapshot,
  backend: Backend,
  provider: Provider,
  source: Source,
  keptMemo: string | undefined,
): Promise<PlannedRead> {
  const { metadata, spec, status } = snapshot.sync;
  const { key = '', params, optional } = source;
  const canonicalKey = await resolveKey(snapshot, backend, provider, source);
  const version = source.version?.toString() || undefined;
  const identity = digestOf([backend.metadata.uid, canonicalKey, version, params]);
  const reader = { namespace: metadata.namespace, name: metadata.name };
  const memo = keptMemo ?? bookkeepingOf(status).memos?.[identity];
  const renews = spec.sources.some((other) => other.lease?.renew && idOf(other) === idOf(source));
  const request = { key, version, params, optional, reader, memo, renews };
  return { identity, read: (_allowance, backpressure) => provider.read({ ...request, backpressure }) };
}

export async function planPrefixRead(
  snapshot: Snapshot,
  backend: Backend,
  provider: Provider,
  source: Source,
): Promise<PlannedRead> {
  const { keyPrefix: prefix = '', match } = source;
  const { tree } = provider;
  if (!tree)
    throw new SyncFailure('InvalidData', 'this backend cannot list its keys; use key, not keyPrefix');
  const matches = await matcherFor(snapshot.sync, source);
  const check = await resolvePrefix(snapshot, backend, provider, prefix);
  return {
    identity: digestOf([backend.metadata.uid, { prefix, match }]),
    read: (allowance, backpressure) => readPrefix(tree, { prefix, check, matches, allowance, backpressure }),
  };
}

function digestOf(parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url');
}
