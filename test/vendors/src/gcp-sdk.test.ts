// Google's own clients must take the fake for Google, and must send it what Freshet sends.
import { bytesOf } from '@freshet/backends';
import { PROJECT } from '@freshet/harness/fakes/gcp';
import { SecretManagerServiceClient } from '@google-cloud/secret-manager';
import { Compute, IdentityPoolClient, Impersonated, JWT } from 'google-auth-library';
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { KEY_PAIR, kubernetesToken, READER, SUBJECT, test } from './gcp-setup.ts';
import { readUnder } from './secret-data.ts';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';
const OTHER = `other@${PROJECT.id}.iam.gserviceaccount.com`;

beforeEach(() => {
  vi.stubEnv('METADATA_SERVER_DETECTION', 'none');
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', undefined);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
});
afterEach(() => void vi.unstubAllEnvs());

/** The library's token URL is fixed, so its transport sends every request to the fake. */
function transportTo(fake) {
  const fetchImplementation = (url, init) => {
    const { pathname, search } = new URL(url);
    return fetch(fake.url + pathname + search, init);
  };
  return { transporterOptions: { fetchImplementation } };
}

function keyClient(fake, keyFile) {
  const { client_email: email, private_key: key } = keyFile;
  return new JWT({ email, key, scopes: [SCOPE], ...transportTo(fake) });
}

function sdkFor(fake, keyFile) {
  const { hostname: apiEndpoint, port } = new URL(fake.url);
  const authClient = keyClient(fake, keyFile);
  const sdk = new SecretManagerServiceClient({
    fallback: true,
    protocol: 'http',
    apiEndpoint,
    port: Number(port),
    projectId: PROJECT.id,
    authClient,
  });
  // The fake takes access tokens, and no self-signed JWTs.
  authClient.useJWTAccessWithScope = false;
  return sdk;
}

/** What the action sends, without the options by which a client chooses its encoding. */
async function sentBy(fake, action) {
  fake.requests.length = 0;
  await action();
  return fake.requests.map(({ method, path, query: { $alt: _alt, ...query }, fields }) => ({
    method,
    path,
    query,
    fields,
  }));
}

const readsIn = (requests) => requests.filter(({ method }) => method === 'GET');

test.for([undefined, 'europe-west1'])(
  'a version in %s is asked for and understood alike',
  async (location, { fake, keyFile, open }) => {
    const sdk = sdkFor(fake, keyFile);
    const { read } = await open({ location });
    const secret = `projects/${PROJECT.id}${location ? `/locations/${location}` : ''}/secrets/db`;
    for (const data of [[0xfb, 0xff, 0], '', 'text']) fake.addVersion('db', data, location);
    fake.secret('db', location).versionAliases.stable = 1;

    for (const version of ['latest', '2', 'stable']) {
      let theirs, ours;
      const byTheSdk = await sentBy(
        fake,
        async () => ([theirs] = await sdk.accessSecretVersion({ name: `${secret}/versions/${version}` })),
      );
      const byFreshet = await sentBy(fake, async () => (ours = await read('db', { version })));
      expect(readsIn(byFreshet)).toEqual(readsIn(byTheSdk));
      expect(bytesOf(ours.value)).toEqual(Buffer.from(theirs.payload.data));
      expect(`${ours.ids[1]}/versions/${ours.version}`).toBe(theirs.name);
    }
  },
);

test('a listing has the same pages', async ({ fake, keyFile, open }) => {
  fake.grant(READER, 'secrets.list');
  fake.pageSize = 2;
  for (const name of ['app-a', 'app-b', 'app-c', 'other']) fake.addVersion(name, 'v');
  const { tree } = (await open()).provider;
  const listings = (requests) =>
    requests
      .filter(({ path }) => path.endsWith('/secrets'))
      .map(({ path, query }) => [path, query.filter, query.pageToken]);

  let theirs, ours;
  const request = { parent: `projects/${PROJECT.id}`, filter: 'name:app' };
  const byTheSdk = await sentBy(
    fake,
    async () => ([theirs] = await sdkFor(fake, keyFile).listSecrets(request)),
  );
  const byFreshet = await sentBy(fake, async () => (ours = await readUnder(tree, 'app')));
  expect(listings(byFreshet)).toHaveLength(2);
  expect(listings(byFreshet)).toEqual(listings(byTheSdk));
  expect(ours.value.map(([name]) => name)).toEqual(theirs.map(({ name }) => name.split('/').at(-1)));
});

test("a secret's times and its versions' states have the fields of Google's protos", async ({
  fake,
  keyFile,
  open,
}) => {
  fake.grant(READER, 'secrets.get', 'versions.list');
  fake.addVersion('db', 'a');
  fake.addVersion('db', 'b').state = 'DISABLED';
  Object.assign(fake.secret('db'), {
    expireTime: '2030-02-01T00:00:00Z',
    rotation: { nextRotationTime: '2030-01-01T00:00:00Z' },
  });
  const sdk = sdkFor(fake, keyFile);
  const name = `projects/${PROJECT.id}/secrets/db`;

  const [{ expireTime, rotation }] = await sdk.getSecret({ name });
  const [[enabled]] = await sdk.listSecretVersions({ parent: name, filter: 'state:ENABLED' });
  expect(enabled.state).toBe('ENABLED');
  expect(await (await open({ readMetadata: true, skipDisabledVersions: true })).read('db')).toMatchObject({
    version: enabled.name.split('/').at(-1),
    expiresAt: expireTime.seconds * 1000,
    refreshAt: (Number(rotation.nextRotationTime.seconds) + 300) * 1000,
  });
});

async function loginOf(fake, opening) {
  const { read } = await opening;
  return sentBy(fake, () => read('gcr.io'));
}

const REGISTRY = { service: 'ArtifactRegistry' };

test('a key gives the same assertion, and impersonation the same request', async ({
  fake,
  keyFile,
  open,
}) => {
  fake.grant(READER, OTHER);
  const sourceClient = keyClient(fake, keyFile);
  const client = new Impersonated({
    sourceClient,
    targetPrincipal: OTHER,
    targetScopes: [SCOPE],
    endpoint: fake.url,
  });
  const theirs = await sentBy(fake, () => client.getAccessToken());
  const ours = await loginOf(fake, open(REGISTRY, { impersonate: OTHER }));

  const gistOf = ([{ path, fields }, impersonation]) => {
    const { iat, exp, ...claims } = JSON.parse(
      Buffer.from(fields.assertion.split('.')[1], 'base64url').toString(),
    );
    return [
      path,
      fields.grant_type,
      claims,
      Math.round((exp - iat) / 60),
      impersonation.path,
      impersonation.fields.scope,
    ];
  };
  expect(gistOf(ours)).toEqual(gistOf(theirs));
});

test('federation is the same exchange', async ({ fake, open }) => {
  const audience =
    '//iam.googleapis.com/projects/42/locations/global/workloadIdentityPools/clusters/providers/eks';
  const jwt = kubernetesToken('https://oidc.example.org', [audience]);
  fake.trust(audience, { iss: 'https://oidc.example.org', aud: audience, publicKey: KEY_PAIR.publicKey });
  const client = new IdentityPoolClient({
    audience,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${fake.url}/v1/token`,
    subject_token_supplier: { getSubjectToken: () => Promise.resolve(jwt) },
  });
  const theirs = await sentBy(fake, () => client.getAccessToken());
  expect(fake.principalOf(client.credentials.access_token)).toBe(SUBJECT);

  const auth = { serviceAccount: { name: 'app' }, workloadIdentityProvider: audience };
  const serviceAccount = {
    requestToken: () => Promise.resolve(jwt),
    annotation: () => Promise.resolve(undefined),
  };
  expect(await loginOf(fake, open({ ...REGISTRY, auth }, { serviceAccount }))).toEqual(theirs);
});

test('the metadata server is asked alike', async ({ fake, open }) => {
  for (const name of ['GCE_METADATA_IP', 'GCE_METADATA_HOST']) vi.stubEnv(name, new URL(fake.url).host);
  const theirs = await sentBy(fake, () => new Compute().getAccessToken());
  expect(
    await loginOf(fake, open({ ...REGISTRY, auth: { ambient: true } }, { mayUseOwnIdentity: true })),
  ).toEqual(theirs);
});
