import { type Json, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { pagesOf } from '../pages.ts';
import type { Entry, Provider, ProviderContext, Reading, ReadRequest } from '../provider.ts';
import type { Value } from '../value.ts';
import { Connect, type ItemRef, type ItemSummary, textOf } from './connect.ts';
import { Item } from './item.ts';
import type { OnePasswordSettings } from './schema.ts';
import { vaultsNamed, type WithVaults } from './vaults.ts';

const ITEM_ID = /^[a-z0-9]{26}$/;

interface Found {
  ref: ItemRef;
  json: Json;
}

interface Listed extends Entry {
  /** The items of that title in the first vault that has any. */
  items: ItemSummary[];
}

export function openOnePassword(settings: OnePasswordSettings, context: ProviderContext): Provider {
  const connect = new Connect(settings, context);
  const withVaults = vaultsNamed(connect, settings.vaults);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: (key) => Promise.resolve(spellingBeside(key)),
    read: (request) => read(connect, withVaults, request),
    tree: {
      list: (prefix, backpressure) =>
        pagesOf(async () => ({
          entries: await withVaults(backpressure, (vaultIds) =>
            list(connect, vaultIds, prefix === '/' ? '' : prefix, backpressure),
          ),
        })),
      batchSize: 1,
      read: (_keys, entries: Listed[], backpressure) =>
        Promise.all(entries.map((entry) => readListed(connect, entry, backpressure))),
    },
  };
}

/** A pattern for titles, such as `s*`, could match an id by chance. So only that very id or a lone `*` covers one. */
function spellingBeside(key: string): (text: string) => string {
  if (!ITEM_ID.test(key)) return (text) => text;
  // Wildcards and {namespace} are spoilt, so that the pattern matches only itself.
  return (text) => (text === '*' ? text : text.replace(/[*{]/g, '\0'));
}

async function read(
  connect: Connect,
  withVaults: WithVaults,
  { key, version, backpressure }: ReadRequest,
): Promise<Reading> {
  if (version !== undefined)
    throw new SyncFailure('InvalidData', 'Connect serves only the latest version of an item; remove version');
  const found = await withVaults(backpressure, (vaultIds) => find(connect, vaultIds, key, backpressure));
  if (!found) {
    throw new SyncFailure(
      'SourceNotFound',
      "not found; check the item's title and the backend's vaults, or mark the source optional",
    );
  }
  const item = itemOf(connect, found, backpressure);
  const title = textOf(found.json, 'title').slice(0, 2048);
  return {
    value: await item.fields(),
    valueFor: (source) => item.valueFor(source),
    version: /^\d{1,20}$/.exec(textOf(found.json, 'version'))?.[0],
    ids: title ? [title, found.ref.id] : [found.ref.id],
  };
}

/** An id comes before a title, so that nobody can take an item's place by using its id as a title. */
async function find(
  connect: Connect,
  vaultIds: string[],
  key: string,
  backpressure: Backpressure,
): Promise<Found | undefined> {
  for (const vaultId of ITEM_ID.test(key) ? vaultIds : []) {
    const found = await getOnly(connect, [{ vaultId, id: key }], backpressure);
    if (found) return found;
  }
  for (const vaultId of vaultIds) {
    const found = await getOnly(connect, await connect.items(vaultId, backpressure, key), backpressure);
    if (found) return found;
  }
  return undefined;
}

async function getOnly(
  connect: Connect,
  [ref, rival]: readonly ItemRef[],
  backpressure: Backpressure,
): Promise<Found | undefined> {
  if (rival) {
    throw new SyncFailure(
      'InvalidData',
      "several items of one vault have the same title; rename or archive all but one, or use an item's id as the key",
    );
  }
  if (!ref) return undefined;
  const json = await connect.item(ref, backpressure);
  return json && { ref, json };
}

async function list(
  connect: Connect,
  vaultIds: string[],
  prefix: string,
  backpressure: Backpressure,
): Promise<Listed[]> {
  const byTitle = new Map<string, ItemSummary[]>();
  for (const vaultId of vaultIds) {
    for (const item of await connect.items(vaultId, backpressure)) {
      const items = byTitle.get(item.title) ?? [];
      const isHidden = items.some((earlier) => earlier.vaultId !== vaultId);
      if (item.title && item.title.startsWith(prefix) && !isHidden) byTitle.set(item.title, [...items, item]);
    }
  }
  return Array.from(byTitle, ([title, items]) => ({ key: title, name: title, items }));
}

async function readListed(
  connect: Connect,
  { items }: Listed,
  backpressure: Backpressure,
): Promise<Value | undefined> {
  const found = await getOnly(connect, items, backpressure);
  return found && itemOf(connect, found, backpressure).whole();
}

function itemOf(connect: Connect, { ref, json }: Found, backpressure: Backpressure): Item {
  return new Item(json, (file) => connect.content(ref, file, backpressure));
}
