import { once } from 'node:events';
import { createServer } from 'node:http';

/** A driver backend that records every read. */
export class Driver {
  /** By key: a reply's body, an HTTP status, raw text, { status, headers }, or a function that gives one. */
  replies = new Map();
  reads = [];
  connections = 0;
  url = '';
  #server;

  /** Pass `server` for TLS. */
  static async start(server = createServer(), scheme = 'http', host = '127.0.0.1') {
    const driver = new Driver();
    driver.#server = server;
    server.keepAliveTimeout = 120_000;
    server.on('connection', () => driver.connections++);
    server.on('request', (request, response) => void driver.#answer(request, response));
    await once(server.listen(0, host), 'listening');
    driver.url = `${scheme}://${host}:${server.address().port}/credentials`;
    return driver;
  }

  set(key, reply) {
    this.replies.set(key, reply);
  }

  readsOf(key) {
    return this.reads.filter((read) => read.key === key);
  }

  /** Makes the next read of the key hang. Calling the result answers it with what the key held when it began. */
  hold(key) {
    const reply = this.replies.get(key);
    let release;
    const released = new Promise((resolve) => (release = resolve));
    this.set(key, () => {
      this.set(key, reply);
      return released.then(() => reply);
    });
    return release;
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async #answer(request, response) {
    const query = Object.fromEntries(new URL(request.url, 'http://driver').searchParams);
    this.reads.push({ ...query, at: Date.now(), headers: request.headers });
    const entry = this.replies.get(query.key) ?? 404;
    const reply = typeof entry === 'function' ? await entry() : entry;
    if (typeof reply === 'number') response.writeHead(reply).end();
    else if (reply.status) response.writeHead(reply.status, reply.headers).end(reply.body);
    else response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  }
}
