import { endOfTurn } from './waiting.ts';

export function inGroupsOf<T>(size: number, items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/**
 * Maps a few items at a time. After a failure it begins no more, waits for those under way, and fails with the
 * first in the items' order, so that the error does not depend on timing.
 */
export async function mapInOrder<T, R>(
  atOnce: number,
  items: readonly T[],
  change: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const failures = new Map<number, unknown>();
  const waiting = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of waiting) {
      if (failures.size > 0) return;
      try {
        results[index] = await change(item);
      } catch (error) {
        failures.set(index, error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, work));
  if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
  return results;
}

/** Gathers the calls of one turn of the event loop. `send` gives a result for each item, in the same order. */
export function batched<T, R>(
  maxSize: number,
  send: (items: T[]) => Promise<readonly R[]>,
): (item: T) => Promise<R | undefined> {
  let open: { items: T[]; results: Promise<readonly R[]> } | undefined;
  return async (item) => {
    if (!open || open.items.length === maxSize) {
      const items: T[] = [];
      const results = endOfTurn().then(() => {
        open = undefined;
        return send(items);
      });
      open = { items, results };
    }
    const index = open.items.push(item) - 1;
    return (await open.results)[index];
  };
}
