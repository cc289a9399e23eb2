import { MINUTE, SyncFailure } from '@freshet/api';
import { type Backpressure, inGroupsOf, mapInOrder } from '@freshet/runtime';
import type { Allowance } from './allowance.ts';
import type { Entry, Reading, Tree } from './provider.ts';
import { repeatIfThrottled } from './throttling.ts';
import type { Value } from './value.ts';

const MAX_KEYS = 500;
const MAX_PAGES = 1000;
const MAX_MINUTES = 2;
const CONCURRENCY = 4;

export interface PrefixRequest {
  prefix: string;
  check: (key: string) => void;
  matches?: (name: string) => boolean;
  allowance: Allowance;
  backpressure: Backpressure;
}

/** Every value under the prefix whose name `matches`, by name, or a failure. Nothing is read until `check` has passed every key. */
export async function readPrefix(tree: Tree, request: PrefixRequest): Promise<Reading> {
  const deadline = Date.now() + MAX_MINUTES * MINUTE;
  const entries = await listAll(tree, request, deadline);
  const values = await readAll(tree, entries, request, deadline);
  const found = entries.flatMap((entry) => {
    const value = values.get(entry);
    return value ? [[entry.name, value] as const] : [];
  });
  if (found.length === 0) {
    throw new SyncFailure(
      'SourceNotFound',
      `${request.matches ? 'no name under it matches; check match and' : 'nothing is under it; check'} the path, or mark the source optional`,
    );
  }
  return { value: found };
}

/** For a backend that gives one value for each request. */
export function oneByOne(
  read: (key: string, backpressure: Backpressure) => Promise<Reading>,
): Omit<Tree, 'list'> {
  const unlessDeleted = async (key: string, backpressure: Backpressure): Promise<Value | undefined> => {
    try {
      return (await read(key, backpressure)).value;
    } catch (error) {
      if (error instanceof SyncFailure && error.reason === 'SourceNotFound') return undefined;
      throw error;
    }
  };
  return {
    batchSize: 1,
    read: (keys, _entries, backpressure) => Promise.all(keys.map((key) => unlessDeleted(key, backpressure))),
  };
}

async function listAll(
  tree: Tree,
  { prefix, check, matches, backpressure }: PrefixRequest,
  deadline: number,
): Promise<Entry[]> {
  // By key, since pages can overlap while the backend is being written to.
  const entries = new Map<string, Entry>();
  let pages = 0;
  for await (const page of tree.list(prefix, backpressure)) {
    for (const entry of page) {
      // Every key is checked, or a tenant could spell out the names of others' keys by which expressions are refused.
      check(entry.key);
      if (matches?.(entry.name) ?? true) entries.set(entry.key, entry);
    }
    if (entries.size > MAX_KEYS) throw tooLarge(`it holds more than ${MAX_KEYS} keys`);
    if (++pages > MAX_PAGES) throw tooLarge(`its listing has more than ${MAX_PAGES} pages`);
    checkTime(deadline);
  }
  return [...entries.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

async function readAll(
  tree: Tree,
  entries: readonly Entry[],
  { allowance, backpressure }: PrefixRequest,
  deadline: number,
): Promise<Map<Entry, Value | undefined>> {
  const values = new Map<Entry, Value | undefined>();
  const batches = inGroupsOf(tree.batchSize, entries);
  await mapInOrder(CONCURRENCY, batches, async (batch) => {
    checkTime(deadline);
    const keys = batch.map(({ key }) => key);
    const read = await repeatIfThrottled(() => tree.read(keys, batch, backpressure));
    batch.forEach((entry, index) => values.set(entry, read[index] && allowance.keep(read[index])));
  });
  return values;
}

function checkTime(deadline: number): void {
  if (Date.now() <= deadline) return;
  throw new SyncFailure(
    'BackendUnavailable',
    `it was not read within ${MAX_MINUTES} minutes; check the backend's load, or narrow keyPrefix`,
  );
}

function tooLarge(problem: string): SyncFailure {
  return new SyncFailure('TooLarge', `${problem}; narrow keyPrefix, or split it over several sources`);
}
