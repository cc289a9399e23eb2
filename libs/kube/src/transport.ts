import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { MINUTE } from '@freshet/api';
import { type HttpReply, TransportError } from '@freshet/runtime';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Dispatcher } from 'undici';
// The package's index would bring fetch, WebSocket and a cache along, at 20 MB.
import Pool from 'undici/lib/dispatcher/pool.js';
import { exchange, type ExchangeOptions } from './exchange.ts';

/** Each request has a deadline of its own. The API server closes a connection after 90 idle seconds. */
const TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: MINUTE };

export interface KubeRequest extends ExchangeOptions {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string | string[] | undefined>;
  body?: string;
}

interface Session {
  headers: KubeRequest['headers'];
  /** What the connections are made from. */
  certificates: string;
  connect: () => Dispatcher;
}

/**
 * Authenticated connections to the API server. The client library would open a TLS connection for each
 * request, which costs ten times the request itself, so only its credentials are used here. They are read
 * again every minute and after a 401, to follow rotated tokens and certificates.
 */
export class Transport {
  readonly #origin: string;
  readonly #basePath: string;
  #connections: Dispatcher | undefined;
  #session: Session | undefined;
  #renewal: Promise<Session> | undefined;
  #renewAt = 0;

  constructor(readonly config: KubeConfig) {
    const { origin, pathname } = new URL(config.getCurrentCluster()?.server ?? '');
    this.#origin = origin;
    this.#basePath = pathname.replace(/\/+$/, '');
  }

  async send(request: KubeRequest): Promise<HttpReply> {
    const reply = await this.#attempt(request).catch((error: unknown) => {
      // The server may have closed an idle connection just as it was being reused.
      const isReset = error instanceof TransportError && error.code === 'ECONNRESET';
      if (isReset && request.method === 'GET' && !request.stream) return this.#attempt(request);
      throw error;
    });
    if (reply.status === 401) this.#renewAt = 0;
    return reply;
  }

  async #attempt(request: KubeRequest): Promise<HttpReply> {
    const session = await this.#currentSession();
    const target = {
      origin: this.#origin,
      method: request.method,
      body: request.body,
      path: this.#basePath + request.path,
      headers: { ...session.headers, ...request.headers },
      // undici would close the connection after each DELETE that has a body.
      reset: false,
    };
    try {
      return await exchange((this.#connections ??= session.connect()), target, request);
    } catch (error) {
      // When one connection has gone silent, the idle ones beside it probably have too.
      if (error instanceof TransportError && !request.signal?.aborted) this.#dropIdleConnections();
      throw error;
    }
  }

  /** The busy ones are closed when their requests have ended. */
  #dropIdleConnections(): void {
    void this.#connections?.close();
    this.#connections = undefined;
  }

  async #currentSession(): Promise<Session> {
    if (this.#session && performance.now() < this.#renewAt) return this.#session;
    this.#renewal ??= this.#renew().finally(() => (this.#renewal = undefined));
    // Files that are being replaced, such as a new certificate beside the old key, make sense again in a moment.
    return this.#renewal.catch((error: unknown) => this.#session ?? Promise.reject(error));
  }

  async #renew(): Promise<Session> {
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    const certificates = JSON.stringify([options.ca, options.cert]);
    let connect = this.#session?.certificates === certificates ? this.#session.connect : undefined;
    if (!connect) {
      connect = await this.#connectorFor(options);
      this.#dropIdleConnections();
    }
    const headers = {
      'user-agent': 'freshet',
      ...(options.auth && { Authorization: `Basic ${Buffer.from(options.auth).toString('base64')}` }),
      ...(options.headers as KubeRequest['headers']),
    };
    this.#renewAt = performance.now() + MINUTE;
    return (this.#session = { headers, certificates, connect });
  }

  async #connectorFor(options: RequestOptions): Promise<() => Dispatcher> {
    const { ca, cert, key, servername, rejectUnauthorized } = options;
    // As for kubectl, the CA may be an intermediate. Node by itself accepts only a chain that ends at a root.
    const secureContext = createSecureContext({ ca, cert, key, allowPartialTrustChain: Boolean(ca) });
    const tls = { secureContext, servername, ...(rejectUnauthorized === false && { rejectUnauthorized }) };
    const proxyUrl = this.config.getCurrentCluster()?.proxyUrl;
    if (!proxyUrl) return () => new Pool(this.#origin, { ...TIMEOUTS, connect: tls });
    const { proxyAgent } = await import('./proxy.ts');
    return () => proxyAgent(proxyUrl, { ...TIMEOUTS, requestTls: tls });
  }
}
