import { once } from 'node:events';
import { createServer } from 'node:net';
import { TransportError } from '@freshet/runtime';
import { buildConnector, Pool } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { exchange } from './exchange.ts';

/** `answer` gets the socket of each request. */
async function serve(answer, poolOptions = {}) {
  const seen = { requests: 0, closed: 0 };
  const server = createServer((socket) => {
    socket.on('error', () => {}).on('close', () => seen.closed++);
    socket.on('data', () => answer(socket, seen.requests++));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const pool = new Pool(`http://127.0.0.1:${server.address().port}`, poolOptions);
  onTestFinished(() => pool.destroy().then(() => void server.close()));
  const send = (options) => exchange(pool, { method: 'PUT', path: '/' }, { deadlineMs: 5000, ...options });
  return { seen, send };
}

test.for([
  ['never begins', ''],
  ['stops halfway', 'HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nha'],
])('a reply that %s fails at the deadline, and loses its connection', async ([, text]) => {
  const { seen, send } = await serve((socket) => socket.write(text));
  await expect(send({ deadlineMs: 100 })).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  await vi.waitFor(() => expect(seen.closed).toBe(1));
});

test('a write that is aborted before it has a connection is never sent', async () => {
  let proceed;
  const connect = (...args) => (proceed = () => buildConnector({})(...args));
  const { seen, send } = await serve(() => {}, { connect });
  const stop = new AbortController();
  const reply = send({ signal: stop.signal });
  await vi.waitFor(() => expect(proceed).toBeDefined());
  stop.abort();
  await expect(reply).rejects.toMatchObject({ code: 'ABORT_ERR' });
  proceed();
  await vi.waitFor(() => expect(seen).toEqual({ requests: 0, closed: 1 }));
});

test.for([
  ['Connection: close', 'connection: close\r\ncontent-length: 4\r\n'],
  ['no length', ''],
])('a reply with %s waits for memory, and fails if none comes', async ([, headers]) => {
  const { seen, send } = await serve((socket) => socket.end(`HTTP/1.1 200 OK\r\n${headers}\r\nbody`));
  const endedWhileHeld = async (nth) => {
    let memory;
    const wait = new Promise((resolve, reject) => (memory = { resolve, reject }));
    const reply = send({ backpressure: () => wait });
    await vi.waitFor(() => expect(seen.closed).toBe(nth));
    return { memory, reply };
  };

  const granted = await endedWhileHeld(1);
  granted.memory.resolve();
  expect(String((await granted.reply).body)).toBe('body');

  const refused = await endedWhileHeld(2);
  refused.memory.reject(new TransportError('ENOBUFS'));
  await expect(refused.reply).rejects.toMatchObject({ code: 'ENOBUFS' });
});
