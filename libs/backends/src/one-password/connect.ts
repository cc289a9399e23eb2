import { Json, SyncFailure } from '@freshet/api';
import type { Backpressure, HttpReply } from '@freshet/runtime';
import { BackendFailure } from '../backend-failure.ts';
import { caBundlesOf, Endpoint, tokenIn } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { arrayIn, bodyOf, objectIn } from '../reply.ts';
import type { OnePasswordSettings } from './schema.ts';

export interface Vault {
  id: string;
  name: string;
}

export interface ItemRef {
  vaultId: string;
  id: string;
}

export interface ItemSummary extends ItemRef {
  title: string;
}

/** Connect no longer has a vault that it listed, or the token may not read it. */
export class VaultUnreadable extends BackendFailure {}

const REMEDIES = {
  notFound: 'check connectUrl',
  denied: "check that the backend's token is of this Connect server, and may read its vaults",
};

/** Connect does not document how a filter escapes these, so such a title is looked for in the whole listing. */
const NEEDS_ESCAPING = /["'\\\p{Cc}]/u;

/** The calls of the Connect API that Freshet makes. */
export class Connect {
  readonly #endpoint: Endpoint;
  readonly #authorization: string;

  constructor(settings: OnePasswordSettings, context: ProviderContext) {
    this.#endpoint = new Endpoint(settings.connectUrl, context, caBundlesOf(settings, context));
    this.#authorization = `Bearer ${tokenIn(context.credentials.get(settings.auth.token.secretRef))}`;
  }

  /** Those that the token may read. */
  async vaults(backpressure: Backpressure): Promise<Vault[]> {
    const reply = await this.#get(['vaults'], backpressure);
    if (reply.status === 404) throw noConnectApi();
    return arrayIn(reply, REMEDIES).map((vault) => ({ id: idOf(vault), name: textOf(vault, 'name') }));
  }

  /** All items of the vault, or those with exactly this title. */
  async items(vaultId: string, backpressure: Backpressure, title?: string): Promise<ItemSummary[]> {
    const filter = title === undefined || NEEDS_ESCAPING.test(title) ? undefined : `title eq "${title}"`;
    const reply = await this.#get(['vaults', vaultId, 'items'], backpressure, { filter });
    if (reply.status === 403 || reply.status === 404) {
      const problem = `Connect does not list the items of one of the vaults (HTTP ${reply.status})`;
      throw new VaultUnreadable('Denied', `${problem}; check that it exists, and that the token may read it`);
    }
    return arrayIn(reply, REMEDIES)
      .filter(isActive)
      .map((item) => ({ vaultId, id: idOf(item), title: textOf(item, 'title') }))
      .filter((item) => title === undefined || item.title === title);
  }

  /** Undefined if the vault has no such item. */
  async item({ vaultId, id }: ItemRef, backpressure: Backpressure): Promise<Json | undefined> {
    const reply = await this.#get(['vaults', vaultId, 'items', id], backpressure);
    if (reply.status === 404) {
      // An ingress that has lost its route answers 404 too, but without Connect's error.
      if (textOf(Json.parse(reply.body), 'status') === '404') return undefined;
      throw noConnectApi();
    }
    const item = objectIn(reply, REMEDIES);
    if (idOf(item) !== id) throw notFromConnect();
    return isActive(item) ? item : undefined;
  }

  // A file's content_path is not followed, so that no reply chooses where the token is sent.
  async content({ vaultId, id }: ItemRef, file: Json, backpressure: Backpressure): Promise<Buffer> {
    const reply = await this.#get(
      ['vaults', vaultId, 'items', id, 'files', idOf(file), 'content'],
      backpressure,
    );
    if (reply.status !== 404) return bodyOf(reply, REMEDIES);
    throw new SyncFailure(
      'BackendUnavailable',
      "Connect lists a file of the item, and does not have its content; Freshet keeps trying, and the logs of Connect's sync container say why",
    );
  }

  #get(segments: string[], backpressure: Backpressure, query?: { filter?: string }): Promise<HttpReply> {
    const headers = { authorization: this.#authorization };
    return this.#endpoint.send({ path: `/v1/${segments.join('/')}`, query, headers }, backpressure);
  }
}

/** Connect leaves out what is empty. */
export function textOf(json: Json | undefined, name: string): string {
  return json?.get(name)?.text ?? '';
}

function isActive(item: Json): boolean {
  return !['ARCHIVED', 'DELETED'].includes(textOf(item, 'state'));
}

/** It is safe to put into a path. */
function idOf(json: Json): string {
  const id = textOf(json, 'id');
  if (!/^\w[-.\w]{0,255}$/.test(id)) throw notFromConnect();
  return id;
}

function noConnectApi(): SyncFailure {
  const problem = 'no Connect API answers there (HTTP 404); correct connectUrl, which ends before /v1';
  return new BackendFailure('BackendUnavailable', problem, undefined, true);
}

function notFromConnect(): SyncFailure {
  return new SyncFailure('InvalidData', 'the reply is not what Connect would send; check connectUrl');
}
