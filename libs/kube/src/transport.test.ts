import { once } from 'node:events';
import { createServer } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { expect, test } from 'vitest';
import { Transport } from './transport.ts';

test('keeps its connections, and takes up a rotated token after a 401', async ({ onTestFinished }) => {
  let connections = 0;
  const server = createServer((request, response) =>
    response.writeHead(request.headers.authorization === 'Bearer new' ? 200 : 401).end(),
  );
  await once(server.on('connection', () => connections++).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const config = new KubeConfig();
  const user = { name: 'user', token: 'old' };
  config.loadFromClusterAndUser(
    { name: 'test', server: `http://127.0.0.1:${server.address().port}`, skipTLSVerify: true },
    user,
  );
  const transport = new Transport(config);
  const call = async () =>
    (await transport.send({ method: 'GET', path: '/', headers: {}, deadlineMs: 5000 })).status;

  expect(await call()).toBe(401);
  user.token = 'new';
  for (let calls = 0; calls < 10; calls++) expect(await call()).toBe(200);
  // A connection is free only a moment after its reply, so calls in a row take turns on two.
  expect(connections).toBeLessThanOrEqual(2);
});
