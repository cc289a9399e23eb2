import { decodeBase64, type Json, MINUTE, quote, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { authorized, type AuthorizedSend } from '../access-token.ts';
import { BackendFailure } from '../backend-failure.ts';
import type { Endpoint } from '../endpoint.ts';
import { pagesOf } from '../pages.ts';
import { oneByOne } from '../prefix.ts';
import type { Entry, Provider, Reading, ReadRequest, Tree } from '../provider.ts';
import type { Renewing } from '../renewing.ts';
import { valueOfBytes } from '../value.ts';
import { crc32c } from './crc32c.ts';
import { incompleteReply, type Permission, resultIn, VersionDisabled } from './errors.ts';
import { nameWithin, parentOf, parseName } from './names.ts';
import { type GcpSettings, PROJECT } from './schema.ts';
import type { Login } from './tokens.ts';

const SECRET_ID = /^[-\w]{1,255}$/;
const VERSION = /^[-\w]{1,63}$/;
/** A secret's metadata can take some 20 KiB, and a page must fit into one reply. */
const PAGE_SIZE = '250';
/** At the time of a rotation Google only notifies the owner's rotator, which then has to add the version. */
const TIME_TO_ROTATE = 5 * MINUTE;

export class SecretManager implements Provider {
  readonly #send: AuthorizedSend;
  readonly tree: Tree = {
    list: (prefix, backpressure) => this.#list(prefix, backpressure),
    ...oneByOne((key, backpressure) => this.#readListed(key, backpressure)),
  };

  constructor(
    private readonly settings: GcpSettings,
    endpoint: Endpoint,
    private readonly login: Renewing<Login>,
  ) {
    this.#send = authorized(endpoint, login);
  }

  possibleSpellings(key: string): string[] {
    return [key, nameWithin(this.settings, key), `${parentOf(this.settings)}/secrets/${key}`];
  }

  spellingFor(): Promise<(key: string) => string> {
    return Promise.resolve((text) => nameWithin(this.settings, text));
  }

  async read({ key, version, backpressure }: ReadRequest): Promise<Reading> {
    const secret = nameWithin(this.settings, key);
    if (parseName(secret)) {
      throw new SyncFailure(
        'InvalidData',
        "a full name must spell the project and the location as the backend does, and have no version; write only the secret's name. A version goes in version, and another project needs its own backend",
      );
    }
    if (!SECRET_ID.test(secret)) {
      throw new SyncFailure(
        'InvalidData',
        "it is not a secret's name, which takes letters, digits, '-' and '_'; correct it",
      );
    }
    if (version !== undefined && !VERSION.test(version))
      throw new SyncFailure('InvalidData', 'its version is neither a number nor an alias; correct it');
    const reading = await (version === undefined
      ? this.#accessLatest(secret, backpressure)
      : this.#access(secret, version, backpressure));
    if (!this.settings.readMetadata) return reading;
    const { expiresAt, refreshAt } = timesIn(await this.#get('secrets.get', `/${secret}`, backpressure));
    return { ...reading, expiresAt, refreshAt: version === reading.version ? undefined : refreshAt };
  }

  async #accessLatest(secret: string, backpressure: Backpressure): Promise<Reading> {
    try {
      return await this.#access(secret, 'latest', backpressure);
    } catch (error) {
      if (!(error instanceof VersionDisabled && this.settings.skipDisabledVersions)) throw error;
      const version = await this.#newestEnabled(secret, backpressure);
      if (!version) throw new SyncFailure('Denied', 'none of its versions is enabled; add or enable one');
      const warning = `its latest version is disabled or destroyed, so version ${version} is used`;
      return { ...(await this.#access(secret, version, backpressure)), warning };
    }
  }

  async #access(secret: string, wanted: string, backpressure: Backpressure): Promise<Reading> {
    const reply = await this.#get('versions.access', `/${secret}/versions/${wanted}:access`, backpressure);
    const name = parseName(reply.get('name')?.text);
    if (!name?.version) throw incompleteReply();
    // The reply has the project's number, as notifications do. People know its id.
    const parents = [parentOf(name), await this.#parent()];
    const ids = [secret, ...new Set(parents.map((parent) => `${parent}/secrets/${secret}`))];
    return { value: valueOfBytes(payloadIn(reply)), version: name.version, ids };
  }

  /** Google lists the newest first. */
  async #newestEnabled(secret: string, backpressure: Backpressure): Promise<string | undefined> {
    const page = await this.#get('versions.list', `/${secret}/versions`, backpressure, {
      filter: 'state:ENABLED',
      pageSize: PAGE_SIZE,
    });
    return parseName(page.get('versions')?.elements[0]?.get('name')?.text)?.version;
  }

  #list(keyPrefix: string, backpressure: Backpressure): AsyncGenerator<Entry[]> {
    const prefix = keyPrefix === '/' ? '' : keyPrefix;
    if (prefix && !SECRET_ID.test(prefix)) {
      throw new SyncFailure(
        'InvalidData',
        "a keyPrefix is the start of a name, which takes letters, digits, '-' and '_'; correct it, or write / for all secrets",
      );
    }
    // The filter finds the text anywhere in a name, so it only narrows the listing. A leading hyphen would negate it.
    const filter = /^\w/.test(prefix) ? `name:${prefix}` : undefined;
    return pagesOf<string>(async (pageToken) => {
      const page = await this.#get('secrets.list', '', backpressure, {
        filter,
        pageSize: PAGE_SIZE,
        pageToken,
      });
      const entries = (page.get('secrets')?.elements ?? []).flatMap((entry) => {
        const name = parseName(entry.get('name')?.text)?.secret;
        if (!name || !SECRET_ID.test(name)) throw incompleteReply();
        return name.startsWith(prefix) ? { key: name, name } : [];
      });
      return { entries, next: page.get('nextPageToken')?.text };
    });
  }

  /** Among many values, a denial has to say which one it is about. */
  async #readListed(secret: string, backpressure: Backpressure): Promise<Reading> {
    try {
      return await this.#accessLatest(secret, backpressure);
    } catch (error) {
      if (!(error instanceof SyncFailure) || error instanceof BackendFailure || error.reason !== 'Denied')
        throw error;
      throw new SyncFailure('Denied', `secret ${quote(secret)}: ${error.message}`);
    }
  }

  async #get(
    permission: Permission,
    path: string,
    backpressure: Backpressure,
    query?: Record<string, string | undefined>,
  ): Promise<Json> {
    return resultIn(
      await this.#send({ path: `/v1/${await this.#parent()}/secrets${path}`, query }, backpressure),
      permission,
    );
  }

  async #parent(): Promise<string> {
    const project = this.settings.project ?? (await this.login.get()).project;
    if (project && PROJECT.test(project)) return parentOf({ ...this.settings, project });
    throw new BackendFailure('InvalidData', "its login belongs to no project; set the backend's project");
  }
}

/** Google's JSON leaves an empty field out, so an empty value has no `data`. */
function payloadIn(reply: Json): Buffer {
  const payload = reply.get('payload');
  const bytes = payload?.type === 'object' && decodeBase64(payload.get('data')?.text ?? '');
  if (!bytes) throw incompleteReply();
  const checksum = payload.get('dataCrc32c')?.text;
  if (checksum === undefined || checksum === String(crc32c(bytes))) return bytes;
  throw new SyncFailure(
    'BackendUnavailable',
    'the value does not match its checksum, so it was damaged on the way; Freshet will read it again. If it lasts, check any proxy in between',
  );
}

function timesIn(secret: Json): Pick<Reading, 'expiresAt' | 'refreshAt'> {
  const timeOf = (field: Json | undefined): number | undefined => Date.parse(field?.text ?? '') || undefined;
  const rotatesAt = timeOf(secret.get('rotation')?.get('nextRotationTime'));
  return { expiresAt: timeOf(secret.get('expireTime')), refreshAt: rotatesAt && rotatesAt + TIME_TO_ROTATE };
}
