import {
  backendOf,
  type DataRef,
  hasMergers,
  isInCluster,
  secretOf,
  type Source,
  SyncFailure,
} from '@freshet/api';
import { Allowance, type Reading } from '@freshet/backends';
import { type Data, decodedData, extractorFor, labelled, labelOf } from '@freshet/content';
import { statedExpiry } from '@freshet/expiry';
import { type Backpressure, mapInOrder } from '@freshet/runtime';
import type { Keeper } from '../kept/keeper.ts';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { prepare, type PreparedRead } from './prepare.ts';
import { resolveSecret } from './resolve.ts';

const READS_AT_ONCE = 8;

/** What one source gave. */
export interface Contribution extends Omit<Reading, 'value' | 'valueFor' | 'lease'> {
  source: Source;
  data: Data;
  /** Of the backend read that it came from. */
  identity?: string;
  /** The type of a source Secret. */
  type?: string;
  /** Others have merged into the source Secret, so its stated expiry may not cover all of its keys. */
  isPartlyStated?: boolean;
  /** It was issued, and is too large to be kept. */
  isUnkept?: boolean;
}

/**
 * Gives all sources, in the spec's order. No backend is read until every source has passed its checks, and nothing
 * is issued until every other source has been read.
 */
export async function readSources(keeper: Keeper, backpressure: Backpressure): Promise<Contribution[]> {
  const { snapshot } = keeper;
  const { sources } = snapshot.sync.spec;
  const allowance = new Allowance();
  const contributions = await readSecretSources(snapshot, sources, allowance);

  const unkept = sources.filter(
    (source) => !isInCluster(source) && keeper.treatmentOf(source).use !== 'keep',
  );
  const backends = unkept.flatMap((source) => backendOf(snapshot.sync, source) ?? []);
  keeper.tools.providers.checkAvailable(
    snapshot,
    backends.flatMap((ref) => snapshot.backend(ref) ?? []),
  );
  const prepared = await allInOrder(
    sources.flatMap((source) => (isInCluster(source) ? [] : prepare(keeper, source))),
  );

  const issuing = prepared.filter(({ kind }) => kind === 'issue');
  contributions.push(
    ...(await readAll(
      keeper,
      prepared.filter((read) => !issuing.includes(read)),
      allowance,
      backpressure,
    )),
  );
  if (issuing.length > 0) await keeper.checkStorable();
  contributions.push(...(await readAll(keeper, issuing, allowance, backpressure)));
  return contributions.toSorted((a, b) => sources.indexOf(a.source) - sources.indexOf(b.source));
}

export function readSecretSources(
  snapshot: Snapshot,
  sources: readonly Source[],
  allowance = new Allowance(),
): Promise<Contribution[]> {
  return allInOrder(
    sources.flatMap((source) => {
      const ref = secretOf(snapshot.sync, source);
      return ref ? copy(snapshot, source, ref, allowance) : [];
    }),
  );
}

async function copy(
  snapshot: Snapshot,
  source: Source,
  ref: DataRef,
  allowance: Allowance,
): Promise<Contribution> {
  const label = labelOf(snapshot.sync, source);
  try {
    const extract = await extractorFor(snapshot.sync, source);
    const secret = resolveSecret(snapshot, ref, source.optional ?? false);
    if (!secret) return { source, data: new Map() };
    const data = extract([...decodedData(secret)], allowance);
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

/** One read for all the sources that share it. Only what they select outlives it, unless it is kept. */
async function readAll(
  keeper: Keeper,
  reads: readonly PreparedRead[],
  allowance: Allowance,
  backpressure: Backpressure,
): Promise<Contribution[]> {
  const leaders = reads.filter((read) => read === reads.find(({ identity }) => identity === read.identity));
  const contributions = await mapInOrder(READS_AT_ONCE, leaders, (leader) => {
    const reading = leader.read(allowance, backpressure);
    const sharers = reads.filter(({ identity }) => identity === leader.identity);
    return allInOrder(sharers.map((sharer) => contributionOf(keeper, sharer, reading, allowance)));
  });
  return contributions.flat();
}

async function contributionOf(
  keeper: Keeper,
  prepared: PreparedRead,
  pending: Promise<Reading>,
  allowance: Allowance,
): Promise<Contribution> {
  const { source, label, identity, kind } = prepared;
  try {
    const reading = await pending;
    const isKept = kind === 'keep' || source.generate !== undefined || keeper.note(source, reading);
    const { value, valueFor, lease, ...facts } = reading;
    let { warning } = facts;
    if (source.lease && !lease) warning = 'it has no lease; remove lease';
    const isUnkept = facts.issued && !isKept;
    if (isUnkept) warning = 'it is too large to be kept, so each sync issues it anew';
    const data = prepared.extract(valueFor ? await valueFor(source) : value, allowance);
    return {
      ...facts,
      issued: isKept,
      isUnkept,
      source,
      identity,
      data,
      warning: warning && `${label}: ${warning}`,
    };
  } catch (error) {
    const isAbsent = error instanceof SyncFailure && error.reason === 'SourceNotFound';
    if (isAbsent && source.optional) return { source, data: new Map() };
    throw labelled(label, error);
  }
}

/** Waits for all, and fails with the first in order, so that the reason in the status does not depend on timing. */
async function allInOrder<T>(promises: Promise<T>[]): Promise<T[]> {
  return (await Promise.allSettled(promises)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
