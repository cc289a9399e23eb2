import { once } from 'node:events';
import { createServer } from 'node:http';
import { BlockList } from 'node:net';
import { json } from 'node:stream/consumers';
import { limitsOf } from '@freshet/api';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ANY_ADDRESS, tenantGuard } from '../address-guard.ts';
import { BackendLimiter } from '../limiter.ts';
import { openAws } from './provider.ts';
import { openSecretsManager } from './secrets-manager.ts';
import { Session } from './session.ts';
import { clientConfigFor } from './transport.ts';

vi.setConfig({ testTimeout: 30_000 });

const [idRef, secretRef] = [{}, {}];
const accessKey = { idRef, secretRef };
const role = 'arn:aws:iam::123456789012:role/reader';
const context = {
  credentials: new Map([
    [idRef, Buffer.from('tenant\n')],
    [secretRef, Buffer.from('secret')],
  ]),
  serviceAccount: { requestToken: async () => 'token' },
  mayDial: ANY_ADDRESS,
  mayUseOwnIdentity: false,
};

beforeEach(() => {
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'syncer');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'secret');
  vi.stubEnv('AWS_MAX_ATTEMPTS', '5');
});
afterEach(() => void vi.unstubAllEnvs());

async function failingServer() {
  const signers = [];
  const server = createServer((request, response) => {
    signers.push(/Credential=(\w+)/.exec(request.headers.authorization ?? '')?.[1]);
    response.writeHead(503, { 'retry-after': '7' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { signers, port: server.address().port };
}

async function read(settings, more = {}) {
  const provider = await openAws(
    { service: 'SecretsManager', region: 'eu-west-1', ...settings },
    { ...context, limiter: new BackendLimiter(limitsOf({})), ...more },
  );
  return provider.read({ key: 'db', backpressure() {} });
}

const LOGINS = [
  [{ auth: { accessKey } }, 'tenant'],
  [{ auth: { accessKey }, role }, 'tenant'],
  [{ auth: { serviceAccount: {} }, role }, undefined],
];

test.for(LOGINS)('%j tries once, and not as the syncer', async ([settings, signer]) => {
  const { signers, port } = await failingServer();
  await expect(read({ ...settings, endpoint: `http://127.0.0.1:${port}` })).rejects.toMatchObject({
    reason: 'BackendUnavailable',
    retryAfterMs: 7000,
  });
  expect(signers).toEqual([signer]);
});

test.for(LOGINS)('%j obeys the address guard', async ([settings]) => {
  const { signers, port } = await failingServer();
  for (const host of ['127.0.0.1', 'localhost']) {
    const reading = read(
      { ...settings, endpoint: `http://${host}:${port}` },
      { mayDial: tenantGuard(new BlockList()) },
    );
    await expect(reading).rejects.toMatchObject({ reason: 'Forbidden' });
  }
  expect(signers).toEqual([]);
});

test("only a cluster's backend gets the syncer's identity", async () => {
  const { signers, port } = await failingServer();
  const settings = { auth: { ambient: true }, endpoint: `http://127.0.0.1:${port}` };
  await expect(read(settings)).rejects.toMatchObject({ reason: 'Forbidden' });
  await expect(read(settings, { mayUseOwnIdentity: true })).rejects.toThrow(/HTTP 503/);
  expect(signers).toEqual(['syncer']);
});

test("the syncer's environment does not choose the endpoint", async () => {
  vi.stubEnv('AWS_ENDPOINT_URL', 'http://elsewhere.invalid');
  vi.stubEnv('AWS_USE_FIPS_ENDPOINT', 'true');
  const handle = vi.fn().mockRejectedValue(new Error('not sent'));
  const config = {
    ...clientConfigFor({ region: 'eu-west-1' }, { mayDial: ANY_ADDRESS }),
    requestHandler: { handle },
  };
  const session = new Session(config, { get: async () => ({ accessKeyId: 'a', secretAccessKey: 'b' }) });
  await expect(openSecretsManager(session).read({ key: 'db', backpressure() {} })).rejects.toThrow(
    /could not be sent/,
  );
  expect(handle.mock.calls.map(([{ hostname }]) => hostname)).toEqual([
    'secretsmanager.eu-west-1.amazonaws.com',
  ]);
});

test('a page of a listing that is throttled is asked for again, after a pause', async () => {
  const asked = [];
  const server = createServer((request, response) => {
    void json(request).then(({ NextToken = '1' }) => {
      asked.push(NextToken);
      if (asked.length === 2) return response.writeHead(400).end('{"__type": "ThrottlingException"}');
      const next = NextToken === '3' ? undefined : `${Number(NextToken) + 1}`;
      return response.end(JSON.stringify({ SecretList: [{ Name: `app/${NextToken}` }], NextToken: next }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const onPause = vi.fn();
  const { tree } = await openAws(
    {
      service: 'SecretsManager',
      region: 'eu-west-1',
      auth: { accessKey },
      endpoint: `http://127.0.0.1:${server.address().port}`,
    },
    { ...context, limiter: new BackendLimiter(limitsOf({}), { onPause }) },
  );
  const names = [];
  for await (const page of tree.list('app', () => {})) names.push(...page.map(({ name }) => name));
  expect(names).toEqual(['app/1', 'app/2', 'app/3']);
  expect(asked).toEqual(['1', '2', '2', '3']);
  expect(onPause).toHaveBeenCalledOnce();
});
