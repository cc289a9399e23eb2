import {
  backendOf,
  describeBackend,
  keyOf,
  type ObjectRef,
  secretOf,
  type SecretSync,
  sourceSecretsOf,
  targetOf,
} from '@freshet/api';
import { summarize, type Summary } from './state.ts';

export interface Hop extends Summary {
  /** The Secret that it writes. */
  secret: string;
  /** It appears further up, where its copies are shown. */
  repeated?: boolean;
  copies: Hop[];
}

export interface Origin {
  /** A backend's key, or a Secret that no SecretSync writes. */
  source: string;
  copies: Hop[];
}

/** From each origin of an object's values, through that object, to its last copies. */
export function chainThrough(subject: SecretSync, all: readonly SecretSync[], now: number): Origin[] {
  const writers = groupBy(all, (sync) => [targetOf(sync)]);
  const readers = groupBy(all, sourceSecretsOf);
  const upstream = reachable(subject, (sync) =>
    sourceSecretsOf(sync).flatMap((secret) => writers.get(keyOf(secret)) ?? []),
  );
  const downstream = reachable(subject, (sync) => readers.get(keyOf(targetOf(sync))) ?? []);

  const shown = new Set<SecretSync>();
  const hop = (sync: SecretSync): Hop => {
    const own = { ...summarize(sync, now), secret: keyOf(targetOf(sync)) };
    if (shown.has(sync)) return { ...own, repeated: true, copies: [] };
    shown.add(sync);
    const copies = (readers.get(own.secret) ?? []).filter(
      (reader) => upstream.has(reader) || downstream.has(reader),
    );
    return { ...own, copies: copies.map(hop) };
  };

  const origins = [...upstream].toReversed().flatMap((sync) =>
    [...new Set(originsOf(sync, (secret) => writers.has(keyOf(secret))))].map((source) => ({
      source,
      copies: [hop(sync)],
    })),
  );
  return origins.length > 0 ? origins : [{ source: 'a cycle, with no origin', copies: [hop(subject)] }];
}

function originsOf(sync: SecretSync, isWritten: (secret: ObjectRef) => boolean): string[] {
  return sync.spec.sources.flatMap((source) => {
    const [backend, secret] = [backendOf(sync, source), secretOf(sync, source)];
    if (backend) return `${describeBackend(backend)}: ${source.key ?? `${source.keyPrefix}*`}`;
    if (source.generate) return `Generated: ${source.as}`;
    return secret && !isWritten(secret) ? `Secret ${keyOf(secret)}` : [];
  });
}

function groupBy(
  all: readonly SecretSync[],
  secretsOf: (sync: SecretSync) => ObjectRef[],
): Map<string, SecretSync[]> {
  const groups = new Map<string, SecretSync[]>();
  for (const sync of all) {
    for (const key of new Set(secretsOf(sync).map(keyOf))) {
      if (!groups.get(key)?.push(sync)) groups.set(key, [sync]);
    }
  }
  return groups;
}

function reachable(start: SecretSync, next: (sync: SecretSync) => SecretSync[]): Set<SecretSync> {
  const found = new Set([start]);
  for (const sync of found) for (const neighbour of next(sync)) found.add(neighbour);
  return found;
}
