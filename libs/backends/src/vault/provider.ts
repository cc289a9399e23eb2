import { type Json, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { objectIn } from '../reply.ts';
import { oneByOne } from '../prefix.ts';
import type { Entry, Provider, ProviderContext, Reading, ReadRequest, Tree, Selector } from '../provider.ts';
import { certificateWithChain } from './certificates.ts';
import { engineReading } from './engines.ts';
import { mountDenial, refusedRequest } from './errors.ts';
import { VaultLeases } from './leases.ts';
import { walk } from './listing.ts';
import { Mounts } from './mounts.ts';
import { apiPath, canonicalKey, isUnder, type Mount, possibleSpellings, tidy } from './paths.ts';
import type { VaultSettings } from './schema.ts';
import { Session } from './session.ts';

const REMEDIES = {
  notFound: 'check the key and its version, or mark the source optional',
  denied: 'check the token',
};

/** The paths at which the engines that come with Vault issue something on a plain read. */
const ISSUING_PATH = /\/(creds|sts|token|key)(\/|$)/;
/** What `vault read` takes in KV version 2, beside data/. */
const KV2_OWN_PATH = /^(config$|metadata(?=\/)|subkeys(?=\/))/;
/** The memo of a key that is spelt like one of those, and was found as an entry. */
const IS_ENTRY = 'entry';

type KeyRequest = Omit<ReadRequest, 'reader'> & Partial<Pick<ReadRequest, 'reader'>>;

export class VaultProvider implements Provider {
  readonly #session: Session;
  readonly #mounts = new Mounts((key) => this.#askAboutMount(key));

  readonly leases: VaultLeases;
  readonly tree: Tree = {
    list: (prefix, backpressure) => this.#list(prefix, backpressure),
    ...oneByOne((key, backpressure) => this.read({ key, backpressure })),
  };

  constructor(settings: VaultSettings, context: ProviderContext) {
    this.#session = new Session(settings, context);
    this.leases = new VaultLeases(this.#session, settings);
  }

  async issues({ key, params }: Pick<KeyRequest, 'key' | 'params'>): Promise<boolean> {
    return (await this.#mountOf(key)).engine === 'other' && (params !== undefined || ISSUING_PATH.test(key));
  }

  // A server sends what is in tls.crt, and a client that trusts only the root needs the intermediates too.
  selectorFor({ params }: Pick<KeyRequest, 'params'>): Selector | undefined {
    if (!params) return undefined;
    return (value, secretKey, path) =>
      secretKey === 'tls.crt' && path === 'certificate' ? certificateWithChain(value) : undefined;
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

  async *#list(prefix: string, backpressure: Backpressure): AsyncGenerator<Entry[]> {
    const mount = await this.#mountOf(prefix);
    yield* walk(mount, prefix, async (path) => {
      const reply = await this.#session.send({ path, list: true, backpressure });
      if (reply.status === 403 || reply.status === 404) await this.#checkUnchanged(mount, prefix);
      return this.#session.unlessDenied(reply, `${path}*`, 'list');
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
  async #readKv(mount: Mount, request: KeyRequest): Promise<Reading> {
    const { key, version, memo, optional, reader, backpressure } = request;
    const path = apiPath(mount, key);
    const reply = await this.#session.send({ path, version, backpressure });

    // An entry wins, also once it has been deleted. An allow rule's {namespace} must not open these paths.
    const [own] = (mount.engine === 'kv2' && KV2_OWN_PATH.exec(tidy(key).slice(mount.path.length))) || [];
    const mayBeOwn =
      own && own !== reader?.namespace && !version && memo !== IS_ENTRY && !(optional && own === 'config');
    if (mayBeOwn && (reply.status === 403 || (reply.status === 404 && !reply.body.includes('"metadata"')))) {
      const other = await this.#session.send({ path: tidy(key), backpressure });
      if (other.status !== 403 && other.status !== 404)
        return { value: present(objectIn(other).get('data')) };
    }

    const data = objectIn(await this.#session.unlessDenied(reply, path, 'read'), REMEDIES).get('data');
    if (mount.engine !== 'kv2') return { value: present(data) };
    const [stored] = /^\d{1,20}$/.exec(data?.get('metadata')?.get('version')?.text ?? '') ?? [];
    return { value: present(data?.get('data')), version: stored, memo: own && IS_ENTRY };
  }

  async #readEngine({ key, params, memo, renews = false, backpressure }: KeyRequest): Promise<Reading> {
    const began = Date.now();
    const { reply, token } = await this.#session.issue(
      { path: tidy(key), body: params, backpressure },
      renews,
    );
    if (reply.status === 400 || reply.status === 405) throw refusedRequest(reply, params !== undefined);
    await this.#session.unlessDenied(reply, tidy(key), params ? 'update' : 'read');
    const json = present(reply.status === 204 ? undefined : objectIn(reply, REMEDIES));
    const { lease, warning } = this.leases.in(json, token, began, renews);
    const { isStaticToken } = this.#session;
    const circumstances = { began, lease, isStaticToken, isWrite: Boolean(params), memo };
    return { ...engineReading(present(json.get('data')), circumstances), warning };
  }

  async #askAboutMount(key: string): Promise<Json> {
    const reply = await this.#session.send({ path: `sys/internal/ui/mounts/${tidy(key)}` });
    if (reply.status === 403) {
      await this.#session.checkStaticToken();
      // Vault denies this for a mount that does not exist too. If a policy covers the key, that is the cause.
      const paths = possibleSpellings(key);
      const rights = await this.#session.send(
        { path: 'sys/capabilities-self', body: { paths } },
        { isFinal: true },
      );
      throw mountDenial(rights, paths);
    }
    // Vault never answers this with 404, so that says nothing about the key.
    if (reply.status !== 404) return objectIn(reply, REMEDIES);
    throw new SyncFailure(
      'BackendUnavailable',
      "Vault's API is not at this address; check server and namespace, and leave /v1 out",
    );
  }
}

function present(json: Json | undefined): Json {
  if (!json) throw new SyncFailure('InvalidData', 'the reply holds no data; check the key');
  return json;
}
