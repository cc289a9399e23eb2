import {
  type BackendRef,
  backendOf,
  describeBackend,
  keyOf,
  type ObjectRef,
  quote,
  secretOf,
  type Source,
  SyncFailure,
} from '@freshet/api';
import type { Reading } from '@freshet/backends';
import type { Snapshot } from '../snapshot.ts';
import { type Data, extract } from './extract.ts';
import type { Providers } from './providers.ts';
import { resolveBackend, resolveKey, resolveSecret } from './resolve.ts';

/** What one source gave. */
export interface Contribution extends Omit<Reading, 'value'> {
  source: Source;
  data: Data;
  /** The type of a source Secret. */
  type?: string;
}

/** A backend read that has passed every check. Reads with the same identity are made once. */
interface PreparedRead {
  source: Source;
  label: string;
  identity: string;
  read(): Promise<Reading>;
}

/** Reads all sources, in the spec's order. No backend is read until every source has passed its checks. */
export async function readSources(snapshot: Snapshot, providers: Providers): Promise<Contribution[]> {
  const { sync } = snapshot;
  const copied = readSecretSources(snapshot);
  const prepared = await allInOrder(
    sync.spec.sources.flatMap((source) => {
      const ref = backendOf(sync, source);
      return ref ? prepare(snapshot, providers, source, ref) : [];
    }),
  );

  const readings = new Map<string, Promise<Reading>>();
  const fetched = await allInOrder(
    prepared.map((entry) => {
      const reading = readings.get(entry.identity) ?? entry.read();
      readings.set(entry.identity, reading);
      return contributionOf(entry, reading);
    }),
  );
  const position = ({ source }: Contribution): number => sync.spec.sources.indexOf(source);
  return [...copied, ...fetched].toSorted((a, b) => position(a) - position(b));
}

export function readSecretSources(snapshot: Snapshot): Contribution[] {
  return snapshot.sync.spec.sources.flatMap((source) => {
    const ref = secretOf(snapshot.sync, source);
    return ref ? copy(snapshot, source, ref) : [];
  });
}

function copy(snapshot: Snapshot, source: Source, ref: ObjectRef): Contribution {
  try {
    const secret = resolveSecret(snapshot, ref, source.optional ?? false);
    if (!secret) return { source, data: new Map() };
    const value = Object.entries(secret.data ?? {}).map(
      ([key, text]) => [key, Buffer.from(text, 'base64')] as const,
    );
    return { source, data: extract(source, value), type: secret.type };
  } catch (error) {
    throw labelled(`Secret ${keyOf(ref)}`, error);
  }
}

async function prepare(
  snapshot: Snapshot,
  providers: Providers,
  source: Source,
  ref: BackendRef,
): Promise<PreparedRead> {
  const { key = '' } = source;
  const label = `Key ${quote(key)} of ${describeBackend(ref)}`;
  try {
    const backend = resolveBackend(snapshot, ref);
    const provider = await providers.of(snapshot, backend);
    const canonicalKey = await resolveKey(snapshot, backend, provider, key);
    const version = source.version?.toString() || undefined;
    const { namespace, name } = snapshot.sync.metadata;
    return {
      source,
      label,
      identity: JSON.stringify([keyOf(ref), canonicalKey, version]),
      read: () => providers.read(backend, provider, { key, version, reader: { namespace, name } }),
    };
  } catch (error) {
    throw labelled(label, error);
  }
}

async function contributionOf(
  { source, label }: PreparedRead,
  reading: Promise<Reading>,
): Promise<Contribution> {
  try {
    const { value, ...facts } = await reading;
    return { ...facts, source, data: extract(source, value) };
  } catch (error) {
    const isAbsent = error instanceof SyncFailure && error.reason === 'SourceNotFound';
    if (isAbsent && source.optional) return { source, data: new Map() };
    throw labelled(label, error);
  }
}

function labelled(label: string, error: unknown): unknown {
  if (!(error instanceof SyncFailure)) return error;
  return new SyncFailure(error.reason, `${label}: ${error.message}`, error.retryAfterMs);
}

/** Waits for all, and fails with the first in order, so that the reason in the status does not depend on timing. */
async function allInOrder<T>(promises: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(promises)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
