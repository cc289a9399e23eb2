import {
  type BackendRef,
  backendOf,
  describeBackend,
  hasMergers,
  keyOf,
  type ObjectRef,
  quote,
  secretOf,
  type Source,
  SyncFailure,
} from '@freshet/api';
import { Allowance, type Reading } from '@freshet/backends';
import { statedExpiry } from '@freshet/expiry';
import { mapInOrder } from '@freshet/runtime';
import type { Providers } from '../backends/providers.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { type Data, type Extractor, extractorFor } from './extract.ts';
import { planKeyRead, planPrefixRead } from './plan.ts';
import { resolveBackend, resolveSecret } from './resolve.ts';

const READS_AT_ONCE = 8;

/** What one source gave. */
export interface Contribution extends Omit<Reading, 'value'> {
  source: Source;
  data: Data;
  /** Of the backend read that it came from. */
  identity?: string;
  /** The type of a source Secret. */
  type?: string;
  /** Others have merged into the source Secret, so its stated expiry may not cover all of its keys. */
  isPartlyStated?: boolean;
  warning?: string;
}

/** A backend read that has passed every check. Reads with the same identity are made once. */
interface PreparedRead {
  source: Source;
  label: string;
  identity: string;
  extract: Extractor;
  read(allowance: Allowance): Promise<Reading>;
}

/** Reads all sources, in the spec's order. No backend is read until every source has passed its checks. */
export async function readSources(snapshot: Snapshot, providers: Providers): Promise<Contribution[]> {
  const { sync } = snapshot;
  const allowance = new Allowance();
  const copied = await readSecretSources(snapshot, allowance);
  providers.checkAvailable(snapshot);
  const prepared = await allInOrder(
    sync.spec.sources.flatMap((source) => {
      const ref = backendOf(sync, source);
      return ref ? prepare(snapshot, providers, source, ref) : [];
    }),
  );
  const leaders = prepared.filter(
    (entry) => entry === prepared.find(({ identity }) => identity === entry.identity),
  );
  const fetched = await mapInOrder(READS_AT_ONCE, leaders, (leader) => {
    const sharers = prepared.filter(({ identity }) => identity === leader.identity);
    return readOnce(leader, sharers, allowance);
  });
  const position = ({ source }: Contribution): number => sync.spec.sources.indexOf(source);
  return [...copied, ...fetched.flat()].toSorted((a, b) => position(a) - position(b));
}

export function readSecretSources(snapshot: Snapshot, allowance = new Allowance()): Promise<Contribution[]> {
  return allInOrder(
    snapshot.sync.spec.sources.flatMap((source) => {
      const ref = secretOf(snapshot.sync, source);
      return ref ? copy(snapshot, source, ref, allowance) : [];
    }),
  );
}

async function copy(
  snapshot: Snapshot,
  source: Source,
  ref: ObjectRef,
  allowance: Allowance,
): Promise<Contribution> {
  const label = `Secret ${keyOf(ref)}`;
  try {
    const extract = await extractorFor(snapshot.sync, source);
    const secret = resolveSecret(snapshot, ref, source.optional ?? false);
    if (!secret) return { source, data: new Map() };
    const data = extract(
      Object.entries(secret.data ?? {}).map(([key, text]) => [key, Buffer.from(text, 'base64')]),
      allowance,
    );
    const { expiresAt, warning } = statedExpiry(label, secret.metadata.annotations);
    return {
      source,
      data,
      type: secret.type,
      warning,
      expiresAt,
      isPartlyStated: hasMergers(secret.metadata),
    };
  } catch (error) {
    throw labelled(label, error);
  }
}

async function prepare(
  snapshot: Snapshot,
  providers: Providers,
  source: Source,
  ref: BackendRef,
): Promise<PreparedRead> {
  const { sync } = snapshot;
  const { key = '', keyPrefix } = source;
  const subject = keyPrefix === undefined ? `Key ${quote(key)}` : `Prefix ${quote(keyPrefix)}`;
  const label = `${subject} of ${describeBackend(ref)}`;
  try {
    const extract = await extractorFor(sync, source);
    const backend = resolveBackend(snapshot, ref);
    const provider = await providers.of(snapshot, backend);
    const { identity, read } = await (keyPrefix === undefined
      ? planKeyRead(snapshot, backend, provider, source)
      : planPrefixRead(snapshot, backend, provider, keyPrefix));
    return {
      source,
      label,
      identity,
      extract,
      read: (allowance) => providers.counted(backend, read(allowance)),
    };
  } catch (error) {
    throw labelled(label, error);
  }
}

/** One read for all the sources that share it. Only what they select outlives this call. */
function readOnce(
  leader: PreparedRead,
  sharers: readonly PreparedRead[],
  allowance: Allowance,
): Promise<Contribution[]> {
  const reading = leader.read(allowance);
  return allInOrder(sharers.map((sharer) => contributionOf(sharer, reading, allowance)));
}

async function contributionOf(
  prepared: PreparedRead,
  reading: Promise<Reading>,
  allowance: Allowance,
): Promise<Contribution> {
  const { source, label, identity, extract } = prepared;
  try {
    const { value, ...facts } = await reading;
    const data = extract(value, allowance);
    return { ...facts, source, identity, data };
  } catch (error) {
    const isAbsent = error instanceof SyncFailure && error.reason === 'SourceNotFound';
    if (isAbsent && source.optional) return { source, data: new Map() };
    throw labelled(label, error);
  }
}

function labelled(label: string, error: unknown): unknown {
  if (!(error instanceof SyncFailure)) return error;
  return new SyncFailure(error.reason, `${label}: ${error.message}`, error.retryAfterMs, error.needsPerson);
}

/** Waits for all, and fails with the first in order, so that the reason in the status does not depend on timing. */
async function allInOrder<T>(promises: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(promises)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
