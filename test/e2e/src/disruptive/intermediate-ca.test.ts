/** A bundle with only the CA that issued a server's certificate is enough, wherever Freshet takes one. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { limitsOf } from '@freshet/api';
import { ANY_ADDRESS, BackendLimiter, openProvider } from '@freshet/backends';
import { makeChain } from '@freshet/harness/certificates';
import { startEgressProxy } from '@freshet/harness/egress-proxy';
import { Rig } from '@freshet/harness/rig';
import { KubeClient } from '@freshet/kube';
import { startNats, startRedis, until } from '@freshet/sandbox';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let rig, chain, server, url;

beforeAll(async () => {
  rig = await Rig.start();
  chain = makeChain(rig.group, 'chain');
  server = createServer(
    { cert: readFileSync(chain.cert), key: readFileSync(chain.key) },
    (_request, response) => response.end('{"data": {}}'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `https://127.0.0.1:${server.address().port}`;
});

afterAll(() => {
  server.closeAllConnections();
  server.close();
  return rig.group.close();
});

const CLIENTS = {
  async 'a backend'(ca) {
    const context = { mayDial: ANY_ADDRESS, limiter: new BackendLimiter(limitsOf({})) };
    const provider = await openProvider({ driver: { url, caBundle: readFileSync(ca, 'utf8') } }, context);
    return provider.read({ key: 'db', reader: {}, backpressure() {} });
  },
  'the API server'(ca, more = {}) {
    const file = `${ca}.kubeconfig`;
    const config = {
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: url, 'certificate-authority': ca, ...more } }],
      users: [{ name: 'a', user: { token: 'a' } }],
    };
    writeFileSync(file, JSON.stringify(config));
    return KubeClient.fromKubeconfig(file).call('GET', '/version');
  },
  async 'the API server behind a proxy'(ca) {
    const proxy = await startEgressProxy(onTestFinished);
    const reply = CLIENTS['the API server'](ca, { 'proxy-url': proxy.url });
    return reply.finally(() => expect(proxy.asked).toEqual([`CONNECT ${new URL(url).host}`]));
  },
};

test.for(Object.keys(CLIENTS))(
  '%s is trusted by its issuing CA, and not by another of the same root',
  async (name) => {
    await expect(CLIENTS[name](chain.issuing)).resolves.toBeDefined();
    await expect(CLIENTS[name](chain.sibling)).rejects.toThrow(/UNABLE_TO_GET_ISSUER_CERT/);
  },
);

test('so are NATS and Redis', async () => {
  const { group, programs } = rig;
  const { root, cert, key } = chain;
  writeFileSync(group.file('tls.conf'), `tls { cert_file: "${cert}", key_file: "${key}", timeout: 30 }`);
  const [nats, redis] = await Promise.all([
    startNats(group, programs, ['--config', group.file('tls.conf')]),
    startRedis(group, programs, [], { tls: { ca: root, cert, key } }),
  ]);
  const env = {
    FRESHET_NATS_URL: nats.url,
    FRESHET_NATS_CA_FILE: chain.issuing,
    FRESHET_REDIS_URL: redis.url,
    FRESHET_REDIS_CA_FILE: chain.issuing,
    FRESHET_REDIS_CERT_FILE: cert,
    FRESHET_REDIS_KEY_FILE: key,
  };
  await until('it is ready', (await rig.launch('scheduler', env)).isReady);

  for (const setting of ['FRESHET_NATS_CA_FILE', 'FRESHET_REDIS_CA_FILE']) {
    const program = await rig.spawn('scheduler', { ...env, [setting]: chain.sibling });
    expect(await program.exited).toBe(2);
    expect(program.log).toMatch(new RegExp(`${setting} .* does not vouch`));
  }
});
