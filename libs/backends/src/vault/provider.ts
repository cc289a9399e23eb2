import { type Json, SyncFailure, type VaultSettings } from '@freshet/api';
import { Endpoint, objectIn, tokenIn } from '../endpoint.ts';
import type { Provider, ProviderContext, Reading, ReadRequest } from '../provider.ts';
import { Mounts } from './mounts.ts';
import { apiPath, canonicalKey, encodePath, type Mount, possibleSpellings } from './paths.ts';

const REMEDIES = {
  notFound: 'check the key and its version, or mark the source optional',
  denied:
    "check that the token is valid, that its policy lets it read the key, and that the key's mount exists",
};

export class VaultProvider implements Provider {
  readonly #endpoint: Endpoint;
  readonly #token: string;
  readonly #mounts = new Mounts((path) => this.#askAboutMount(path));

  constructor(settings: VaultSettings, context: ProviderContext) {
    this.#endpoint = new Endpoint(settings.server, context.mayDial);
    this.#token = tokenIn(context.credentials.get(settings.auth.token.secretRef));
  }

  possibleSpellings(key: string): string[] {
    return possibleSpellings(key);
  }

  async spellingFor(key: string): Promise<(key: string) => string> {
    const mount = await this.#mounts.of(key);
    return (text) => canonicalKey(mount, text);
  }

  async read(request: ReadRequest): Promise<Reading> {
    const mount = await this.#mounts.of(request.key);
    try {
      return await this.#readKv(mount, request);
    } catch (error) {
      // An upgrade to KV v2 must not pass for a deletion, which would drop an optional source's keys.
      const isRefusal = error instanceof SyncFailure && error.reason !== 'BackendUnavailable';
      if (isRefusal && (await this.#mounts.hasChanged(mount, request.key))) {
        throw new SyncFailure('BackendUnavailable', 'its mount has just changed; Freshet tries again');
      }
      throw error;
    }
  }

  async #readKv(mount: Mount, { key, version }: ReadRequest): Promise<Reading> {
    if (mount.engine === 'other')
      throw new SyncFailure('InvalidData', 'it is not in a KV engine; check the key');
    if (version !== undefined && (mount.engine !== 'kv2' || !/^\d+$/.test(version))) {
      throw new SyncFailure(
        'InvalidData',
        'version takes a number, and only in KV version 2; correct or remove it',
      );
    }
    const data = (await this.#get(apiPath(mount, key), version)).get('data');
    const value = mount.engine === 'kv2' ? data?.get('data') : data;
    if (!value) throw new SyncFailure('InvalidData', 'the reply holds no data; check the key');
    const canonical = canonicalKey(mount, key);
    return { value, ids: canonical === key ? undefined : [canonical] };
  }

  async #askAboutMount(path: string): Promise<Json> {
    try {
      return await this.#get(path);
    } catch (error) {
      // Vault never answers this with 404, so it says nothing about the key.
      if (!(error instanceof SyncFailure) || error.reason !== 'SourceNotFound') throw error;
      throw new SyncFailure(
        'BackendUnavailable',
        "Vault's API is not at this address; check server, and leave /v1 out",
      );
    }
  }

  async #get(path: string, version?: string): Promise<Json> {
    const reply = await this.#endpoint.get(
      `/v1/${encodePath(path)}`,
      { version },
      { 'x-vault-token': this.#token, 'x-vault-request': 'true' },
    );
    return objectIn(reply, REMEDIES);
  }
}
