import DopplerSDK from '@dopplerhq/node-sdk';
import { MINUTE, permitsKey } from '@freshet/api';
import { serviceAccountOf } from '@freshet/backends/specs';
import { startDoppler } from '@freshet/harness/fakes/doppler';
import { BACKEND_TEXT, startFront } from '@freshet/harness/front';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openWithToken, readUnder, TOKEN_REF } from './secret-data.ts';

const CONFIG = { project: 'shop', config: 'prd' };
const ACCOUNT = { serviceAccount: { name: 'app' } };

async function setUp(settings = {}) {
  const doppler = await startDoppler(onTestFinished);
  const front = await startFront(doppler.url, onTestFinished);
  doppler.secrets.set('DB_PASSWORD', 'first\n').set('DB_USER', '').set('SETTINGS', '{ "port": 5432 }');
  const open = (more, token) =>
    openWithToken(
      { doppler: { endpoint: `${front.url}/`, auth: { token: { secretRef: TOKEN_REF } }, ...more } },
      token,
    );
  const openOidc = (more = {}, jwt = doppler.identity.acceptedJwt) =>
    open({ ...CONFIG, identity: doppler.identity.id, auth: ACCOUNT, ...more }, jwt);
  return { doppler, front, open, openOidc, ...(await open(settings, `${doppler.serviceToken}\r\n`)) };
}

async function fails(promise, reason, message = /./) {
  const failure = await promise.catch((error) => error);
  expect(failure).toMatchObject({ reason, message: expect.stringMatching(message) });
  expect(failure.message).not.toContain(BACKEND_TEXT);
  return failure;
}

test('a service token reads one name in one request, byte for byte', async () => {
  const { doppler, data } = await setUp();
  expect(await data({ key: 'DB_PASSWORD', as: 'a' })).toEqual({ a: 'first\n' });
  expect(doppler.requests.map(({ query }) => query)).toEqual([{ format: 'json', secrets: 'DB_PASSWORD' }]);
  expect(await data({ key: 'DB_USER', as: 'a' })).toEqual({ a: '' });
  expect(await data({ key: 'SETTINGS', as: 'a' })).toEqual({ a: '{ "port": 5432 }' });
  expect(await data({ key: 'SETTINGS' })).toEqual({ port: '5432' });
});

test.for(['ABSENT', 'db_password', 'A&secrets=DB_PASSWORD', '__proto__'])('%s is not found', async (key) => {
  await fails((await setUp()).data({ key }), 'SourceNotFound');
});

test('a reply that holds other names gives none of them', async () => {
  const { front, data } = await setUp();
  front.intercept = () => ({ status: 200, body: '{"DB_PASSWORD": "first"}' });
  await fails(data({ key: 'db_password' }), 'SourceNotFound');
  front.intercept = () => ({ status: 200, body: '{"success": true}' });
  await fails(data({ key: 'DB_PASSWORD' }), 'InvalidData', /endpoint/);
});

test('a list of names, version and params are refused before any request', async () => {
  const { doppler, read } = await setUp();
  await fails(read({ key: 'DB_USER,DB_PASSWORD' }), 'InvalidData', /comma/);
  await fails(read({ key: 'DB_USER', version: '1' }), 'InvalidData', /remove version/);
  await fails(read({ key: 'DB_USER', params: {} }), 'InvalidData', /only for Vault/);
  expect(doppler.requests).toEqual([]);
});

test.for([{ project: 'other' }, { config: 'other' }, { config: undefined }])(
  'a wrong setting, %o, is not taken for an absent name',
  async (wrong) => {
    const { data } = await (await setUp()).openOidc(wrong);
    for (const source of [{ key: 'DB_USER' }, { keyPrefix: '/' }])
      await fails(data(source), 'Denied', /check project and config/);
  },
);

test('a wrong token is denied, and throttling gives its delay', async () => {
  const { front, open, data } = await setUp();
  await fails((await open({}, 'wrong')).data({ key: 'DB_USER' }), 'Denied', /token/);
  front.intercept = () => ({ status: 429, headers: { 'retry-after': '30' }, body: BACKEND_TEXT });
  expect(await fails(data({ key: 'DB_USER' }), 'BackendUnavailable')).toMatchObject({ retryAfterMs: 30_000 });
});

test('a keyPrefix costs one download, and each is fresh', async () => {
  const { doppler, data } = await setUp();
  for (let n = 0; n < 250; n++) doppler.secrets.set(`MORE_${n}`, `{ "n": ${n} }`);
  expect(await data({ keyPrefix: '/' })).toEqual(Object.fromEntries(doppler.secrets));
  expect(doppler.requests).toHaveLength(1);
  doppler.secrets.set('DB_PASSWORD', 'second');
  expect(await data({ keyPrefix: 'DB' })).toEqual({ DB_PASSWORD: 'second', DB_USER: '' });
  await fails(data({ keyPrefix: 'NONE' }), 'SourceNotFound');
});

test('nameTransformer and format apply to a keyPrefix, and not to a key', async () => {
  const renamed = await setUp({ nameTransformer: 'lower-snake' });
  expect(await renamed.data({ keyPrefix: 'db_' })).toEqual({ db_password: 'first\n', db_user: '' });
  const { data } = await setUp({ nameTransformer: 'tf-var', format: 'env' });
  expect(await data({ keyPrefix: '/' })).toEqual({
    DOPPLER_SECRETS_FILE: expect.stringContaining('\nTF_VAR_db_user=""\n'),
  });
  expect(await data({ key: 'DB_PASSWORD', as: 'a' })).toEqual({ a: 'first\n' });
});

test('only the pattern * allows the file of all secrets', async () => {
  const { provider } = await setUp({ format: 'env' });
  const checked = [];
  await readUnder(provider.tree, 'DOPPLER_', (key) => checked.push(key));
  const permits = (pattern) => checked.every((key) => permitsKey([pattern], 'shop', key, (text) => text));
  expect(['*', 'DOPPLER_*', 'DOPPLER_SECRETS_FILE'].filter(permits)).toEqual(['*']);
});

test('an OIDC login is shared, and replaced before it expires', async () => {
  const { doppler, openOidc } = await setUp();
  const { data } = await openOidc();
  const logins = () => doppler.requests.filter(({ method }) => method === 'POST');
  await Promise.all([data({ key: 'SETTINGS' }), data({ keyPrefix: '/' })]);
  expect(logins()).toHaveLength(1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * MINUTE });
  onTestFinished(() => vi.useRealTimers());
  expect(await data({ key: 'SETTINGS' })).toEqual({ port: '5432' });
  expect(logins()).toHaveLength(2);
});

test('a refused OIDC login is denied, also where Doppler answers 404', async () => {
  const { openOidc } = await setUp();
  for (const { data } of [await openOidc({ identity: 'other' }), await openOidc({}, 'other')])
    await fails(data({ key: 'DB_USER' }), 'Denied', /check identity/);
});

test("a service account's token is never for the API server", () => {
  const audiencesOf = (audiences) =>
    serviceAccountOf({ spec: { doppler: { auth: { serviceAccount: { name: 'app', audiences } } } } })
      .audiences;
  expect([undefined, [], ['own']].map(audiencesOf)).toEqual([
    ['https://api.doppler.com'],
    ['https://api.doppler.com'],
    ['own'],
  ]);
});

test("Doppler's SDK makes the same requests, and gets the same values", async () => {
  const { doppler, data } = await setUp({ ...CONFIG, nameTransformer: 'tf-var' });
  const sdk = new DopplerSDK({ accessToken: doppler.serviceToken });
  sdk.setBaseUrl(doppler.url);
  const one = await sdk.secrets.download('shop', 'prd', { format: 'json', secrets: 'DB_PASSWORD' });
  const all = await sdk.secrets.download('shop', 'prd', { format: 'json', nameTransformer: 'tf-var' });
  const ofSdk = doppler.requests.splice(0);

  expect(await data({ key: 'DB_PASSWORD', as: 'DB_PASSWORD' })).toEqual(one);
  expect(await data({ keyPrefix: '/' })).toEqual(all);
  expect(doppler.requests).toEqual(ofSdk);
});
