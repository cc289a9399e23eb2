/** What the tests of Azure share. Every backend that they open can dial only 127.0.0.1. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { limitsOf } from '@freshet/api';
import { BackendLimiter, bytesOf, openProvider, propertiesOf } from '@freshet/backends';
import { startAzure } from '@freshet/harness/fakes/azure';
import { afterAll, onTestFinished } from 'vitest';
import { readUnder } from './secret-data.ts';

export const SECRET = 'a~b+c&d=';

/** A reference that carries its own value. */
export const stored = (value) => ({ name: 'login', key: 'key', value });

export async function open(azure, context = {}) {
  const provider = await openProvider(
    { azure },
    {
      credentials: { get: ({ value }) => Buffer.from(value) },
      mayDial: (address) => address === '127.0.0.1',
      mayUseOwnIdentity: false,
      limiter: new BackendLimiter({ ...limitsOf({}), requestsPerSecond: 1000 }),
      ...context,
    },
  );
  const read = (key, more?) =>
    provider.read({ key, reader: { namespace: 'shop', name: 'db' }, backpressure() {}, ...more });
  return {
    provider,
    read,
    text: async (key, more?) => bytesOf((await read(key, more)).value).toString(),
    under: async (prefix) => textsOf(await readUnder(provider.tree, prefix)),
  };
}

export function textsOf({ value }) {
  return Object.fromEntries(propertiesOf(value).map(([name, member]) => [name, bytesOf(member).toString()]));
}

/** A fake that holds the secret `db`, and the settings of a client that may read it. */
export async function setUp(tls?) {
  const azure = await startAzure(onTestFinished, tls);
  azure.setSecret('db', 'first');
  const settings = {
    vaultUrl: azure.url,
    authority: azure.url,
    caBundle: tls?.cert,
    tenantId: azure.tenantId,
    clientId: azure.addClient({ secret: SECRET }),
    auth: { clientSecret: { secretRef: stored(SECRET) } },
  };
  return { azure, settings, ...(await open(settings)) };
}

/** OpenSSL in a folder that goes when the file's tests end. */
export function useOpenssl() {
  const cwd = mkdtempSync(join(tmpdir(), 'freshet-azure-'));
  afterAll(() => rmSync(cwd, { recursive: true }));
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'pipe' });
  const file = (name) => join(cwd, name);

  /** Writes NAME.crt and NAME.key. */
  function certificate(name, { issuer = '', key = 'rsa:2048' } = {}) {
    const signer = issuer && ` -CA ${issuer}.crt -CAkey ${issuer}.key`;
    const subject = `-subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
    openssl(`req -x509 -nodes -newkey ${key} ${subject} -keyout ${name}.key -out ${name}.crt${signer}`);
    return {
      cert: readFileSync(file(`${name}.crt`), 'utf8'),
      key: readFileSync(file(`${name}.key`), 'utf8'),
    };
  }
  return { openssl, file, certificate };
}
