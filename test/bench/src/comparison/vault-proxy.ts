import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { LOOPBACK } from '@freshet/sandbox';

const ENTRIES = '/v1/secret/data/';

/** Counts the requests to Vault, and can delay each as a distant Vault would. */
export class VaultProxy {
  delayMs = 0;
  requests = 0;
  /** The name of the entry, for each read so far. */
  reads = [];
  #server = createServer((request, response) => this.#receive(request, response));

  static async start(vault) {
    const proxy = new VaultProxy(vault.url);
    await once(proxy.#server.listen(0, LOOPBACK), 'listening');
    return proxy;
  }

  constructor(readonly upstream: string) {}

  get url() {
    return `http://${LOOPBACK}:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  #receive(request, response) {
    const { method, url, headers } = request;
    this.requests++;
    if (url.startsWith(ENTRIES)) this.reads.push(url.slice(ENTRIES.length).split('?')[0]);
    const pass = () => {
      const passed = forward(this.upstream + url, { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      });
      request.pipe(passed.on('error', () => response.destroy()));
    };
    if (this.delayMs > 0) setTimeout(pass, this.delayMs);
    else pass();
  }
}
