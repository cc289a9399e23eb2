import { once } from 'node:events';
import { createServer } from 'node:http';
import { BlockList } from 'node:net';
import { limitsOf } from '@freshet/api';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { ANY_ADDRESS, tenantGuard } from './address-guard.ts';
import { openProvider } from './open.ts';
import { BackendLimiter } from './limiter.ts';

let requests, answer;
const server = createServer((request, response) => {
  requests.push(request.url);
  answer(response, request);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const urlAt = (host) => `http://${host}:${server.address().port}`;

beforeEach(() => {
  requests = [];
  const reply = { auth: { client_token: 't' }, data: { path: 'kv/', type: 'kv' } };
  answer = (response) => response.end(JSON.stringify(reply));
});
afterAll(() => {
  server.closeAllConnections();
  server.close();
});

const ref = { name: 'login', key: 'key' };
const role = 'arn:aws:iam::123456789012:role/app';
const accessKey = { idRef: ref, secretRef: ref };
const aws = (service, more) => (endpoint) => ({
  aws: { service, region: 'eu-west-1', endpoint, auth: { accessKey }, ...more },
});
const azure = (service) => (url) => ({
  azure: {
    [service]: url,
    authority: url,
    tenantId: 't',
    clientId: 'c',
    auth: { clientSecret: { secretRef: ref } },
  },
});
const gcp = (auth) => (endpoint) => ({
  gcp: { project: 'shop', endpoint, auth: { ...auth, impersonate: 'app@example.org' } },
});
const SPECS = {
  driver: (url) => ({ driver: { url } }),
  'Vault token': (url) => ({ vault: { server: url, auth: { token: { secretRef: ref } } } }),
  'Vault login': (url) => ({ vault: { server: url, auth: { appRole: { roleId: url, secretRef: ref } } } }),
  'Secrets Manager': aws('SecretsManager', {}),
  'Parameter Store': aws('ParameterStore', {}),
  ECR: aws('ECR', {}),
  'STS with a key': aws('SecretsManager', { role }),
  'STS with a token': aws('SecretsManager', { role, auth: { serviceAccount: { name: 'app' } } }),
  '1Password': (connectUrl) => ({
    onePassword: { connectUrl, vaults: ['shop'], auth: { token: { secretRef: ref } } },
  }),
  'Doppler token': (endpoint) => ({ doppler: { endpoint, auth: { token: { secretRef: ref } } } }),
  'Doppler login': (endpoint) => ({
    doppler: { endpoint, identity: 'id', auth: { serviceAccount: { name: 'app' } } },
  }),
  'Key Vault': azure('vaultUrl'),
  ACR: azure('registry'),
  GKE: gcp({ serviceAccount: { name: 'app' } }),
  'Google federation': gcp({ serviceAccount: { name: 'app' }, workloadIdentityProvider: 'projects/1' }),
};
const KINDS = Object.keys(SPECS);

const TENANT = { mayDial: tenantGuard(new BlockList()), mayUseOwnIdentity: false };
const CLUSTER = { mayDial: ANY_ADDRESS, mayUseOwnIdentity: true };

function open(spec, scope) {
  return openProvider(spec, {
    credentials: new Map([[ref, Buffer.from('credential')]]),
    serviceAccount: { namespace: 'shop', name: 'app', requestToken: () => Promise.resolve('jwt') },
    limiter: new BackendLimiter(limitsOf({})),
    guardLogin: (_account, logIn) => logIn(),
    ...scope,
  });
}

const keyIn = (spec) => (spec.vault ? 'kv/db' : 'db');

async function read(spec, scope, more = {}) {
  const reader = { namespace: 'shop', name: 'db' };
  return (await open(spec, scope)).read({ key: keyIn(spec), reader, backpressure() {}, ...more });
}

// Each of these leads to the listener above.
const HOSTS = [
  '127.0.0.1',
  'localhost',
  'LOCALHOST',
  '127.1',
  '2130706433',
  '0177.0.0.1',
  '0x7f.0.0.1',
  '127.0.0.1.',
  '[::ffff:127.0.0.1]',
];

test.for(KINDS)('%s: a tenant reaches loopback by no spelling', { timeout: 30_000 }, async (kind) => {
  for (const host of HOSTS) {
    await expect(read(SPECS[kind](urlAt(host)), TENANT), `at ${host}`).rejects.toMatchObject({
      reason: 'Forbidden',
    });
  }
  expect(requests).toEqual([]);
});

test.for(KINDS)("%s: a cluster backend's connection is not lent to a tenant", async (kind) => {
  const spec = SPECS[kind](urlAt('localhost'));
  await read(spec, CLUSTER).catch(() => {});
  expect(requests.splice(0)).not.toEqual([]);
  await expect(read(spec, TENANT)).rejects.toMatchObject({ reason: 'Forbidden' });
  expect(requests).toEqual([]);
});

test("a cluster backend's Vault login is not lent to a tenant", async () => {
  const spec = SPECS['Vault login'](`${urlAt('127.0.0.1')}/own`);
  for (const scope of [CLUSTER, CLUSTER, { ...TENANT, mayDial: ANY_ADDRESS }]) await read(spec, scope);
  expect(requests.filter((url) => url.endsWith('/login'))).toHaveLength(2);
});

test.for(KINDS.filter((kind) => !kind.startsWith('Vault')))(
  '%s: params are refused before any request',
  async (kind) => {
    await expect(read(SPECS[kind](urlAt('127.0.0.1')), CLUSTER, { params: {} })).rejects.toThrow(
      /only for Vault/,
    );
    expect(requests).toEqual([]);
  },
);

test.for(KINDS)('%s: a redirect is not followed', async (kind) => {
  answer = (response) => response.writeHead(307, { location: `${urlAt('127.0.0.1')}/elsewhere` }).end();
  await expect(read(SPECS[kind](`${urlAt('127.0.0.1')}/moved`), CLUSTER)).rejects.toThrow(/HTTP 307/);
  expect(requests).toHaveLength(1);
});

test("a tenant's backend has no ambient identity, even if the API server stored one", async () => {
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  const spec = aws('SecretsManager', { auth: { ambient: true } })(urlAt('127.0.0.1'));
  await expect(read(spec, TENANT)).rejects.toThrow(/own identity/);
});

const LARGE = 1024 * 1024;
const large = (json) => JSON.stringify(json).padEnd(LARGE);
/** What a backend asks before it reads, by the end of the path. */
const LOOKUPS = {
  '/mounts/kv/db': { data: { path: 'kv/', type: 'kv' } },
  '/v2.0/token': { access_token: 't' },
  '/v1/token': { access_token: 't' },
  ':generateAccessToken': { accessToken: 't' },
  '/vaults': [{ id: 'v', name: 'shop' }],
};
const answerLookups = (otherwise) => (response, request) => {
  const [, json] = Object.entries(LOOKUPS).find(([end]) => request.url.endsWith(end)) ?? [];
  response.end(json ? JSON.stringify(json) : otherwise(request));
};

/** How many bytes are charged, whether or not the provider can make sense of the reply. */
async function chargedBy(call) {
  let charged = 0;
  await call((bytes) => void (charged += bytes)).catch(() => {});
  return charged;
}

const LISTING = [
  'Vault token',
  'Secrets Manager',
  'Parameter Store',
  '1Password',
  'Doppler token',
  'Key Vault',
  'Google federation',
];

test.for([...LISTING, 'driver', 'ECR', 'ACR'])('%s: a large value is charged to the job', async (kind) => {
  answer = answerLookups(() => large({}));
  const spec = SPECS[kind](urlAt('127.0.0.1'));
  expect(await chargedBy((backpressure) => read(spec, CLUSTER, { backpressure }))).toBeGreaterThanOrEqual(
    LARGE,
  );
});

test.for(LISTING)('%s: a listing and its values are charged to the job', async (kind) => {
  answer = answerLookups(() => large({}));
  const spec = SPECS[kind](urlAt('127.0.0.1'));
  const { tree } = await open(spec, CLUSTER);
  const key = keyIn(spec);
  expect(await chargedBy((backpressure) => tree.list(key, backpressure).next())).toBeGreaterThanOrEqual(
    LARGE,
  );
  // Doppler's listing holds the values.
  if (spec.doppler) return;
  const entries = [{ key, items: [{ vaultId: 'v', id: 'i' }] }];
  expect(await chargedBy((backpressure) => tree.read([key], entries, backpressure))).toBeGreaterThanOrEqual(
    LARGE,
  );
});

test("1Password: an item's file is charged to the job", async () => {
  const item = { id: 'i', title: 'db', files: [{ id: 'f', name: 'dump' }] };
  answer = answerLookups(({ url }) =>
    url.endsWith('/content') ? large({}) : JSON.stringify(url.endsWith('/i') ? item : [item]),
  );
  const charged = await chargedBy(async (backpressure) => {
    const { valueFor } = await read(SPECS['1Password'](urlAt('127.0.0.1')), CLUSTER, { backpressure });
    await valueFor({ select: { dump: 'file/dump' } });
  });
  expect(charged).toBeGreaterThanOrEqual(LARGE);
});

test.for(['Vault login', 'STS with a key', 'STS with a token', 'Doppler login', 'Key Vault', 'GKE'])(
  "%s: a login's reply, which is charged to no job, has to be small",
  async (kind) => {
    answer = (response) => response.end(large({}));
    await expect(read(SPECS[kind](`${urlAt('127.0.0.1')}/large`), CLUSTER)).rejects.toThrow(/over 256 KiB/);
  },
);

test('a Vault with very many mounts still says which path it denies', async () => {
  answer = (response, request) => {
    if (request.url === '/v1/kv/db') response.statusCode = 403;
    answerLookups(() => large({}))(response, request);
  };
  await expect(read(SPECS['Vault token'](urlAt('127.0.0.1')), CLUSTER)).rejects.toMatchObject({
    reason: 'Denied',
  });
});

test('a reply that waits for memory gives up its slot', async () => {
  answer = (response) => response.end('{"data": "v"}');
  const scope = { ...CLUSTER, limiter: new BackendLimiter(limitsOf({ limits: { concurrency: 1 } })) };
  const spec = SPECS.driver(urlAt('127.0.0.1'));
  let makeRoom;
  const room = new Promise((resolve) => (makeRoom = resolve));
  const waiting = read(spec, scope, { backpressure: () => room });
  await read(spec, scope);
  makeRoom();
  await waiting;
  expect(requests).toHaveLength(2);
});
