import { type Json, SyncFailure } from '@freshet/api';
import type { HttpReply } from '@freshet/runtime';
import { objectIn } from '../endpoint.ts';
import { oneByOne } from '../prefix.ts';
import type { Entry, Provider, ProviderContext, Reading, ReadRequest, Tree } from '../provider.ts';
import { connectToVault, type VaultApi, type VaultCall } from './api.ts';
import { type Authenticator, authenticatorFor, LOOKUP_SELF, type Token } from './auth.ts';
import { engineReading } from './engines.ts';
import { walk } from './listing.ts';
import { Mounts } from './mounts.ts';
import { apiPath, canonicalKey, isUnder, type Mount, possibleSpellings, tidy } from './paths.ts';
import type { VaultSettings } from './schema.ts';

const REMEDIES = {
  notFound: 'check the key and its version, or mark the source optional',
  denied: "check that the token is valid, that its policy covers the key, and that the key's mount exists",
};

type KeyRequest = Omit<ReadRequest, 'reader'>;

export class VaultProvider implements Provider {
  readonly #api: VaultApi;
  readonly #authenticate: Authenticator;
  readonly #isHandedToken: boolean;
  readonly #mounts = new Mounts((path) => this.#askAboutMount(path));

  readonly tree: Tree = { list: (prefix) => this.#list(prefix), ...oneByOne((key) => this.read({ key })) };

  constructor(settings: VaultSettings, context: ProviderContext) {
    this.#api = connectToVault(settings, context);
    this.#isHandedToken = settings.auth.token !== undefined;
    this.#authenticate = authenticatorFor(settings, context, this.#api);
  }

  possibleSpellings(key: string): string[] {
    return possibleSpellings(key);
  }

  async spellingFor(key: string): Promise<(key: string) => string> {
    const mount = await this.#mountOf(key);
    return (text) => canonicalKey(mount, text);
  }

  async read(request: KeyRequest): Promise<Reading> {
    const { key, version, params } = request;
    const mount = await this.#mountOf(key);
    try {
      if (version !== undefined && (mount.engine !== 'kv2' || !/^\d+$/.test(version))) {
        throw new SyncFailure(
          'InvalidData',
          'version takes a number, and only in KV version 2; correct or remove it',
        );
      }
      if (params && mount.engine !== 'other') {
        throw new SyncFailure('InvalidData', 'params would overwrite this KV entry; remove them');
      }
      const reading = await (mount.engine === 'other'
        ? this.#readEngine(request)
        : this.#readKv(mount, request));
      const canonical = canonicalKey(mount, key);
      return { ...reading, ids: canonical === key ? undefined : [canonical] };
    } catch (error) {
      const isRefusal = error instanceof SyncFailure && error.reason !== 'BackendUnavailable';
      if (isRefusal) await this.#checkUnchanged(mount, key);
      throw error;
    }
  }

  async *#list(prefix: string): AsyncGenerator<Entry[]> {
    const mount = await this.#mountOf(prefix);
    yield* walk(mount, prefix, async (path) => {
      const reply = await this.#withToken((token) => this.#call(token, { path, list: true }));
      if (reply.status === 403 || reply.status === 404) await this.#checkUnchanged(mount, prefix);
      return reply;
    });
  }

  // An upgrade to KV v2 must not pass for a deletion, which would drop an optional source's keys.
  async #checkUnchanged(mount: Mount, key: string): Promise<void> {
    if (await this.#mounts.hasChanged(mount, key)) {
      throw new SyncFailure('BackendUnavailable', 'its mount has just changed; Freshet tries again');
    }
  }

  async #mountOf(key: string): Promise<Mount> {
    // auth/token/lookup-self would hand the backend's own token to whoever may use the backend.
    if (tidy(key).startsWith('auth/')) {
      throw new SyncFailure('Forbidden', 'paths under auth/ are not read; use a secrets engine');
    }
    const mount = await this.#mounts.of(key);
    if (isUnder(mount, key)) return mount;
    throw new SyncFailure(
      'Forbidden',
      'the key does not begin with its mount; set a Vault namespace in the backend, not in the key',
    );
  }

  // KV version 1 reports a lease_duration, which is only a hint for caches.
  async #readKv(mount: Mount, { key, version }: KeyRequest): Promise<Reading> {
    const reply = await this.#withToken((token) => this.#call(token, { path: apiPath(mount, key), version }));
    const data = objectIn(reply, REMEDIES).get('data');
    return { value: present(mount.engine === 'kv2' ? data?.get('data') : data) };
  }

  async #readEngine({ key, params, memo }: KeyRequest): Promise<Reading> {
    let tokenExpiry: number | undefined;
    const began = Date.now();
    const reply = await this.#withToken(async (token) => {
      // First, so that no credential is issued and then thrown away because this failed.
      tokenExpiry = await token.expiry();
      return this.#call(token, { path: tidy(key), body: params });
    });
    if (reply.status === 400 || reply.status === 405) {
      const remedy = `try it with "vault ${params ? 'write' : 'read'}" to see why, and correct the key or params`;
      throw new SyncFailure('InvalidData', `Vault refused the request (HTTP ${reply.status}); ${remedy}`);
    }
    const json = reply.status === 204 ? undefined : objectIn(reply, REMEDIES);
    return engineReading(present(json), present(json?.get('data')), {
      began,
      tokenExpiry,
      isHandedToken: this.#isHandedToken,
      isWrite: Boolean(params),
      memo,
    });
  }

  async #askAboutMount(path: string): Promise<Json> {
    const reply = await this.#withToken((token) => this.#call(token, { path }));
    // Vault never answers this with 404, so that says nothing about the key.
    if (reply.status !== 404) return objectIn(reply, REMEDIES);
    throw new SyncFailure(
      'BackendUnavailable',
      "Vault's API is not at this address; check server and namespace, and leave /v1 out",
    );
  }

  /** A denial may mean that the login was revoked. If so it logs in again, once. */
  async #withToken(call: (token: Token) => Promise<HttpReply>): Promise<HttpReply> {
    const token = await this.#authenticate();
    const reply = await call(token);
    if (reply.status !== 403 || !token.discard) return reply;
    if ((await this.#call(token, { path: LOOKUP_SELF })).status !== 403) return reply;
    token.discard();
    return call(await this.#authenticate());
  }

  #call(token: Token, call: VaultCall): Promise<HttpReply> {
    return this.#api({ ...call, token: token.text });
  }
}

function present(json: Json | undefined): Json {
  if (!json) throw new SyncFailure('InvalidData', 'the reply holds no data; check the key');
  return json;
}
