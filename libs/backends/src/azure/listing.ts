import { type Json, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import type { EndpointRequest } from '../endpoint.ts';
import { pagesOf } from '../pages.ts';
import type { Entry } from '../provider.ts';
import { incompleteReply, vaultReplyIn } from './errors.ts';
import { isName, parsePrefix } from './keys.ts';
import type { VaultApi } from './vault-api.ts';

type Query = EndpointRequest['query'];

/** The enabled secrets whose names begin with the prefix. Key Vault cannot filter, so every page is read. */
export async function* listSecrets(
  get: VaultApi,
  origin: string,
  prefix: string,
  backpressure: Backpressure,
): AsyncGenerator<Entry[]> {
  const start = parsePrefix(prefix);
  yield* pagesOf<Query>(async (query = { maxresults: '25' }) => {
    const page = vaultReplyIn(await get('/secrets', backpressure, query), 'list secrets');
    const items = page.get('value');
    if (items?.type !== 'array') throw incompleteReply();
    const entries = items.elements
      .filter((item) => item.get('attributes')?.get('enabled')?.text !== 'false')
      .map(nameOf)
      .filter((name) => name.toLowerCase().startsWith(start))
      .map((name) => ({ key: name, name }));
    return { entries, next: nextQuery(page.get('nextLink')?.text, origin) };
  });
}

function nameOf(item: Json): string {
  const [, name = ''] = /\/secrets\/([^/]+)\/?$/.exec(item.get('id')?.text ?? '') ?? [];
  if (!isName(name)) throw incompleteReply();
  return name;
}

/** Only the link's query is used, so no reply chooses where the token goes. */
function nextQuery(nextLink: string | undefined, origin: string): Query {
  if (!nextLink) return undefined;
  // Key Vault writes :443 into its links, which parsing removes.
  const url = URL.canParse(nextLink) ? new URL(nextLink) : undefined;
  if (url?.origin !== origin) {
    throw new SyncFailure(
      'InvalidData',
      "the listing goes on at another address, which is not followed; set vaultUrl to the vault's own URL",
    );
  }
  // A plus sign in a token is base64's, and no space.
  const parameters = new URLSearchParams(url.search.replaceAll('+', '%2B'));
  return Object.fromEntries(parameters);
}
