import type { Agent, OutgoingHttpHeaders } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { MINUTE } from '@freshet/api';
import { type HttpResponse, openHttp } from '@freshet/runtime';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';

export interface KubeRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: OutgoingHttpHeaders;
  body?: string;
  deadlineMs: number;
  signal?: AbortSignal;
}

interface Session {
  agent: Agent;
  headers: OutgoingHttpHeaders;
  auth: string | null | undefined;
  /** What the agent was made from. */
  certificates: string;
}

/**
 * Authenticated connections to the API server. The client library would open a TLS connection for each
 * request, which costs ten times the request itself, so only its credentials are used here. They are read
 * again every minute and after a 401, to follow rotated tokens and certificates.
 */
export class Transport {
  readonly #server: string;
  #session: Session | undefined;
  #renewal: Promise<Session> | undefined;
  #renewAt = 0;

  constructor(readonly config: KubeConfig) {
    this.#server = (config.getCurrentCluster()?.server ?? '').replace(/\/+$/, '');
  }

  async open({ path, headers, ...request }: KubeRequest): Promise<HttpResponse> {
    const session = await this.#currentSession();
    const response = await openHttp(new URL(this.#server + path), {
      ...request,
      agent: session.agent,
      auth: session.auth,
      headers: { ...session.headers, 'user-agent': 'freshet', ...headers },
    });
    if (response.statusCode === 401) this.#renewAt = 0;
    return response;
  }

  /** When one connection has gone silent, the idle ones beside it probably have too. */
  dropIdleConnections(): void {
    for (const sockets of Object.values(this.#session?.agent.freeSockets ?? {})) {
      for (const socket of sockets?.slice() ?? []) socket.destroy();
    }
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
    let agent = this.#session?.certificates === certificates ? this.#session.agent : undefined;
    if (!agent) {
      this.dropIdleConnections();
      agent = keptAlive(options.agent as Agent);
    }
    this.#renewAt = performance.now() + MINUTE;
    const headers = options.headers as OutgoingHttpHeaders;
    return (this.#session = { agent, certificates, headers, auth: options.auth });
  }
}

function keptAlive(agent: Agent): Agent {
  if (agent.constructor !== HttpsAgent) return Object.assign(agent, { keepAlive: true });
  // An agent that is given certificates parses them for each connection, and joins them into a key for each request.
  const { ca, cert, key, pfx, ...options } = (agent as HttpsAgent).options;
  const secureContext = createSecureContext({ ...options, ca, cert, key, pfx });
  return new HttpsAgent({ ...options, secureContext, keepAlive: true });
}
