import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { expect, onTestFinished, test } from 'vitest';
import { Transport } from './transport.ts';

async function listen(server) {
  const seen = { host: '', port: 0, connections: 0 };
  await once(server.on('connection', () => seen.connections++).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  return Object.assign(seen, { port, host: `127.0.0.1:${port}` });
}

function clientOf(cluster, user = { name: 'user' }) {
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'test', skipTLSVerify: true, ...cluster }, user);
  const transport = new Transport(config);
  return (request) =>
    transport.send({ method: 'GET', path: '/api', headers: {}, deadlineMs: 2000, ...request });
}

const echo = () => createServer(({ url }, response) => response.end(url));

test('keeps its connections, and takes up a rotated token after a 401', async () => {
  const api = await listen(
    createServer((request, response) =>
      response.writeHead(request.headers.authorization === 'Bearer new' ? 200 : 401).end(),
    ),
  );
  const user = { name: 'user', token: 'old' };
  const send = clientOf({ server: `http://${api.host}` }, user);

  expect((await send()).status).toBe(401);
  user.token = 'new';
  for (let calls = 0; calls < 10; calls++)
    expect((await send({ method: 'DELETE', body: '{}' })).status).toBe(200);
  // A connection is free only a moment after its reply, so calls in a row take turns on two.
  expect(api.connections).toBeLessThanOrEqual(2);
});

test('repeats a read whose connection is reset, and never a write', async () => {
  const methods = [];
  const api = await listen(createServer(({ method, socket }) => methods.push(method) && socket.destroy()));
  const send = clientOf({ server: `http://${api.host}` });
  for (const method of ['GET', 'PUT']) await expect(send({ method })).rejects.toThrow('ECONNRESET');
  expect(methods).toEqual(['GET', 'GET', 'PUT']);
});

test("keeps the path of the server's URL", async () => {
  const send = clientOf({ server: `http://${(await listen(echo())).host}/k8s/clusters/a/` });
  expect(String((await send()).body)).toBe('/k8s/clusters/a/api');
});

test('asks an HTTP proxy for the whole URL', async () => {
  const [api, proxy] = [await listen(echo()), await listen(echo())];
  const send = clientOf({ server: `http://${api.host}`, proxyUrl: `http://${proxy.host}` });
  expect(String((await send()).body)).toBe(`http://${api.host}/api`);
});

test('gives up on a proxy that hangs up on a CONNECT', async () => {
  const asked = [];
  const api = await listen(echo());
  const proxy = await listen(
    createServer().on('connect', ({ url, headers }, socket) => {
      asked.push(`${url} ${headers['proxy-authorization']}`);
      socket.end();
    }),
  );
  const send = clientOf({ server: `https://${api.host}`, proxyUrl: `http://me:p%40ss@${proxy.host}` });
  await expect(send({ method: 'PUT' })).rejects.toThrow('ECONNRESET');
  expect(asked).toEqual([`${api.host} Basic ${btoa('me:p@ss')}`]);
});

test('logs in to a SOCKS proxy', async () => {
  const api = await listen(echo());
  const received = [];
  const serve = async (socket) => {
    // They ask for a login, accept it, and report the connection.
    for (const answer of ['0502', '0100', '050000017f0000010000']) {
      received.push(String(await once(socket, 'data')));
      socket.write(answer, 'hex');
    }
    socket.pipe(connect(api.port, '127.0.0.1')).pipe(socket);
  };
  const proxy = await listen(createTcpServer((socket) => void serve(socket)));
  const send = clientOf({ server: `http://${api.host}`, proxyUrl: `socks5h://me:p%40ss@${proxy.host}` });
  expect(String((await send()).body)).toBe('/api');
  expect(received[1]).toContain('p@ss');
});
