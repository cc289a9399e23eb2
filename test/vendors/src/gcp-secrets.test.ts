import { bytesOf, propertiesOf } from '@freshet/backends';
import { gcpError, PROJECT } from '@freshet/harness/fakes/gcp';
import { BACKEND_TEXT } from '@freshet/harness/front';
import { describe, expect } from 'vitest';
import { READER, test } from './gcp-setup.ts';
import { readUnder } from './secret-data.ts';

const textOf = ({ value }) => bytesOf(value).toString();
const readsOf = (fake) => fake.requests.filter(({ method }) => method === 'GET');
const answerReads = (fake, answer) =>
  (fake.intercept = ({ method }) => (method === 'GET' ? answer : undefined));
const okWith = (body) => ({ status: 200, body: JSON.stringify(body) });

test.for([
  ['text', 'é\r\n'],
  ['nothing', ''],
  ['a JSON document', '{\n  "a": 1.0\n}\n'],
  ['every byte', Array.from({ length: 65_536 }, (_byte, index) => index % 256)],
])('%s comes back byte for byte', async ([, data], { fake, open }) => {
  fake.addVersion('db', data);
  expect(bytesOf((await (await open()).read('db')).value).equals(Buffer.from(data))).toBe(true);
});

test.for([undefined, 'europe-west1'])(
  'one request gives the properties, version and ids in %s',
  async (location, { fake, open }) => {
    fake.addVersion('db', 'elsewhere', 'us-east1');
    for (const user of ['old', 'new']) fake.addVersion('db', JSON.stringify({ user }), location);
    const { value, ...facts } = await (await open({ location })).read('db');
    const path = `${location ? `/locations/${location}` : ''}/secrets/db`;
    expect(propertiesOf(value).map(([name, { text }]) => [name, text])).toEqual([['user', 'new']]);
    expect(facts).toEqual({
      version: '2',
      ids: ['db', `projects/${PROJECT.number}${path}`, `projects/${PROJECT.id}${path}`],
    });
    expect(readsOf(fake)).toHaveLength(1);
  },
);

describe('a key', () => {
  test("may be the full name within the backend's project, which allow takes for the plain one", async ({
    fake,
    open,
  }) => {
    fake.addVersion('db', 'v');
    const { provider, read } = await open();
    const key = 'projects/shop-prod/secrets/db';
    expect(textOf(await read(key))).toBe('v');
    expect((await provider.spellingFor(key))(key)).toBe('db');
  });

  test.for([
    ['../db', {}],
    ['db/versions/1', {}],
    ['db?x', {}],
    ['d%62', {}],
    ['db\n', {}],
    ['projects/other/secrets/db', {}],
    ['projects/shop-prod/locations/us-east1/secrets/db', {}],
    ['projects/shop-prod/secrets/db/versions/1', {}],
    ['db', { version: '../../other/versions/1' }],
    ['db', { params: {} }],
  ])('%j with %j is refused unsent', async ([key, more], { fake, open }) => {
    await expect((await open()).read(key, more)).rejects.toMatchObject({ reason: 'InvalidData' });
    expect(fake.requests).toEqual([]);
  });
});

test("a full name with the project's number is refused with the remedy", async ({ open }) => {
  await expect((await open()).read(`projects/${PROJECT.number}/secrets/db`)).rejects.toThrow(
    /write only the secret's name/,
  );
});

test('a 429 says that a quota is used up', async ({ fake, open }) => {
  answerReads(fake, { status: 429, body: '{}' });
  await expect((await open()).read('db')).rejects.toThrow(/a quota of the project/);
});

describe('a version', () => {
  test('is a number or an alias', async ({ fake, open }) => {
    for (const data of ['a', 'b', 'c']) fake.addVersion('db', data);
    fake.secret('db').versionAliases.stable = 2;
    const { read } = await open();
    const readings = await Promise.all(['1', 'stable', 'latest'].map((version) => read('db', { version })));
    expect(readings.map((reading) => reading.version + textOf(reading))).toEqual(['1a', '2b', '3c']);
    await expect(read('db', { version: '4' })).rejects.toMatchObject({ reason: 'SourceNotFound' });
  });

  test.for(['DISABLED', 'DESTROYED'])(
    'that is %s is denied, and not absent',
    async (state, { fake, open }) => {
      fake.addVersion('db', 'a');
      fake.addVersion('db', 'b').state = state;
      await expect((await open()).read('db')).rejects.toMatchObject({
        reason: 'Denied',
        message: expect.stringContaining(`is ${state.toLowerCase()}`),
      });
    },
  );

  test('that is disabled can be skipped, unless it is pinned', async ({ fake, open }) => {
    fake.grant(READER, 'versions.list');
    const versions = ['a', 'b', 'c'].map((data) => fake.addVersion('db', data));
    versions[2].state = 'DISABLED';
    const { read } = await open({ skipDisabledVersions: true });
    expect(await read('db')).toMatchObject({ version: '2', warning: expect.stringContaining('version 2') });
    await expect(read('db', { version: '3' })).rejects.toThrow(/is disabled/);
    for (const version of versions) version.state = 'DESTROYED';
    await expect(read('db')).rejects.toThrow(/none of its versions/);
  });
});

test('readMetadata gives the expiry, and a read after the rotation unless the version is pinned', async ({
  fake,
  open,
}) => {
  fake.addVersion('db', 'v');
  Object.assign(fake.secret('db'), {
    expireTime: '2030-02-01T00:00:00.123456Z',
    rotation: { nextRotationTime: '2030-01-01T00:00:00Z' },
  });
  const { read } = await open({ readMetadata: true });
  await expect(read('db')).rejects.toThrow(/secretmanager.secrets.get/);
  fake.grant(READER, 'secrets.get');
  const expiresAt = Date.parse('2030-02-01T00:00:00.123Z');
  expect(await read('db')).toMatchObject({ expiresAt, refreshAt: Date.parse('2030-01-01T00:05:00Z') });
  expect(await read('db', { version: '1' })).toMatchObject({ expiresAt, refreshAt: undefined });
});

const name = 'projects/1/secrets/db/versions/1';

test.for([
  ['an absent secret', gcpError('NOT_FOUND'), 'SourceNotFound', /not found/],
  [
    'an absent project',
    gcpError('NOT_FOUND', "Project 'projects/1' not found or deleted."),
    'BackendNotFound',
    /project/,
  ],
  ["another server's 404", { status: 404, body: BACKEND_TEXT }, 'BackendNotFound', /endpoint/],
  ['a missing right', gcpError('PERMISSION_DENIED'), 'Denied', /secretAccessor/],
  [
    'an unknown project',
    gcpError('PERMISSION_DENIED', BACKEND_TEXT, 'CONSUMER_INVALID'),
    'Denied',
    /correct project/,
  ],
  ['a disabled API', gcpError('PERMISSION_DENIED', BACKEND_TEXT, 'SERVICE_DISABLED'), 'Denied', /enable/],
  ['a revoked token', gcpError('UNAUTHENTICATED'), 'Denied', /token/],
  ['a disabled KMS key', gcpError('FAILED_PRECONDITION', `KMS ${BACKEND_TEXT}`), 'Denied', /decrypt/],
  ['an invalid request', gcpError('INVALID_ARGUMENT'), 'InvalidData', /invalid/],
  ['an outage', { status: 503, body: BACKEND_TEXT }, 'BackendUnavailable', /503/],
  [
    'a damaged value',
    okWith({ name, payload: { data: 'YQ==', dataCrc32c: '1' } }),
    'BackendUnavailable',
    /checksum/,
  ],
  ['a lost value', okWith({ name, payload: { dataCrc32c: '1' } }), 'BackendUnavailable', /checksum/],
  ['a reply without a payload', okWith({ name }), 'InvalidData', /lacks/],
  ['a payload that is not base64', okWith({ name, payload: { data: '!' } }), 'InvalidData', /lacks/],
])('%s has its own failure', async ([, answer, reason, remedy], { fake, open }) => {
  answerReads(fake, answer);
  const failure = await (await open()).read('db').catch((error) => error);
  expect(failure).toMatchObject({ reason, message: expect.stringMatching(remedy) });
  expect(failure.message).not.toContain(BACKEND_TEXT);
});

test("the checksum is RFC 3720's", async ({ fake, open }) => {
  const payload = { data: Buffer.alloc(32, 0xff).toString('base64'), dataCrc32c: `${0x62a8ab43}` };
  answerReads(fake, okWith({ name, payload }));
  expect((await (await open()).read('db')).value).toEqual(Buffer.alloc(32, 0xff));
});

test('a pause that Google asks for holds back the next read', async ({ fake, open }) => {
  answerReads(fake, { ...gcpError('RESOURCE_EXHAUSTED'), headers: { 'retry-after': '60' } });
  const { read } = await open();
  await expect(read('db')).rejects.toMatchObject({ reason: 'BackendUnavailable', retryAfterMs: 60_000 });
  await expect(read('db')).rejects.toThrow(/pause/);
  expect(readsOf(fake)).toHaveLength(1);
});

describe('a keyPrefix', () => {
  async function under(prefix, fake, open) {
    fake.grant(READER, 'secrets.list');
    const { value } = await readUnder((await open()).provider.tree, prefix);
    return value.map(([key]) => key);
  }

  test.for([
    ['app', ['app', 'app-a', 'app-b', 'apple']],
    ['app-', ['app-a', 'app-b']],
    ['-', ['-app']],
    ['/', ['-app', 'APP-c', 'app', 'app-a', 'app-b', 'apple', 'my-app-a']],
  ])('%s gives the names that begin with it, from all pages', async ([prefix, names], { fake, open }) => {
    fake.pageSize = 2;
    for (const key of ['my-app-a', 'APP-c', '-app', 'app', 'app-a', 'app-b', 'apple'])
      fake.addVersion(key, 'v');
    fake.secret('app-without-versions');
    expect(await under(prefix, fake, open)).toEqual(names);
  });

  test('is absent if nothing is under it, and not if the listing is', async ({ fake, open }) => {
    await expect(under('app', fake, open)).rejects.toMatchObject({ reason: 'SourceNotFound' });
    answerReads(fake, gcpError('NOT_FOUND'));
    await expect(under('app', fake, open)).rejects.toMatchObject({ reason: 'BackendNotFound' });
  });

  test('goes on from the request that was throttled', async ({ fake, open }) => {
    fake.pageSize = 1;
    for (const key of ['a', 'b']) fake.addVersion(key, 'v');
    const throttled = { ...gcpError('RESOURCE_EXHAUSTED'), headers: { 'retry-after': '0' } };
    fake.intercept = () => ([2, 4].includes(readsOf(fake).length) ? throttled : undefined);
    expect(await under('/', fake, open)).toEqual(['a', 'b']);
    expect(readsOf(fake)).toHaveLength(6);
  });

  test('names the secret whose version is disabled', async ({ fake, open }) => {
    fake.addVersion('app-a', 'v').state = 'DISABLED';
    await expect(under('app', fake, open)).rejects.toThrow(/"app-a": the version is disabled/);
  });

  test.for(['app OR name:b', 'app*', 'app/'])('%j never becomes a filter', async (prefix, { fake, open }) => {
    await expect(under(prefix, fake, open)).rejects.toMatchObject({ reason: 'InvalidData' });
    expect(fake.requests).toEqual([]);
  });
});
