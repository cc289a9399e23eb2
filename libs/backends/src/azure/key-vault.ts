import { decodeBase64, type Json, LATEST_TIME, SECOND, SyncFailure } from '@freshet/api';
import { oneByOne } from '../prefix.ts';
import type { Provider, ProviderContext, Reading, ReadRequest } from '../provider.ts';
import { type Value, valueOfBytes, valueOfText } from '../value.ts';
import { readBundle } from './bundle.ts';
import { Disabled, incompleteReply, vaultReplyIn } from './errors.ts';
import { canonicalKey, COLLECTIONS, isVersion, type Kind, parseKey } from './keys.ts';
import { listSecrets } from './listing.ts';
import type { AzureSettings } from './schema.ts';
import { type VaultApi, vaultApi } from './vault-api.ts';

export function openKeyVault(vaultUrl: string, settings: AzureSettings, context: ProviderContext): Provider {
  const get = vaultApi(vaultUrl, settings, context);
  const { origin } = new URL(vaultUrl);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: () => Promise.resolve(canonicalKey),
    read: (request) => read(get, origin, request),
    tree: {
      list: (prefix, backpressure) => listSecrets(get, origin, prefix, backpressure),
      ...oneByOne((key, backpressure) => read(get, origin, { key, backpressure }).catch(disabledAsAbsent)),
    },
  };
}

async function read(
  get: VaultApi,
  origin: string,
  { key, version, backpressure }: Omit<ReadRequest, 'reader'>,
): Promise<Reading> {
  const { kind, name } = parseKey(key);
  if (version !== undefined && !isVersion(version)) {
    throw new SyncFailure(
      'InvalidData',
      'a version in Key Vault is 32 hexadecimal digits; correct version, or remove it for the latest',
    );
  }
  const path = `/${COLLECTIONS[kind]}/${name}`;
  const reply = vaultReplyIn(
    await get(version ? `${path}/${version}` : path, backpressure),
    `get ${COLLECTIONS[kind]}`,
  );
  const id = kind === 'key' ? reply.get('key')?.get('kid') : reply.get('id');
  const versionRead = id?.text.split('/').at(-1) ?? '';
  const expiresAt = Number(reply.get('attributes')?.get('exp')?.text) * SECOND;
  return {
    value: await valueIn(reply, kind),
    version: isVersion(versionRead) ? versionRead : undefined,
    expiresAt: Math.abs(expiresAt) < LATEST_TIME ? expiresAt : undefined,
    ids: [origin + path],
  };
}

async function valueIn(reply: Json, kind: Kind): Promise<Value> {
  if (kind === 'key') {
    const jwk = reply.get('key');
    if (jwk?.type !== 'object') throw incompleteReply();
    return jwk;
  }
  if (kind === 'cert') {
    const der = decodeBase64(reply.get('cer')?.text ?? '');
    if (der?.length) return der;
    throw new SyncFailure('InvalidData', 'it has not been issued yet; complete its request in Key Vault');
  }
  const value = reply.get('value');
  if (value?.type !== 'string') throw incompleteReply();
  return kind === 'tls' ? tlsPropertiesOf(value.text) : valueOfBytes(Buffer.from(value.text));
}

async function tlsPropertiesOf(text: string): Promise<Value> {
  const remedy = 'name a certificate whose policy lets its key be exported';
  const { privateKey, chain } = await readBundle([Buffer.from(text)], 'it', remedy);
  return [
    ['tls.crt', valueOfText(chain.map(String).join(''))],
    ['tls.key', valueOfText(privateKey.export({ type: 'pkcs8', format: 'pem' }).toString())],
  ];
}

/** For a secret that was disabled after it was listed. */
function disabledAsAbsent(error: unknown): never {
  throw error instanceof Disabled ? new SyncFailure('SourceNotFound', error.message) : error;
}
