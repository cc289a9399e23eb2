import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import type { Registry } from 'prom-client';
import { type ListenAddress, serviceSettings, SettingError } from './settings.ts';

/**
 * A load balancer answers 502 if it reuses a connection just as the server closes it, so the server must keep idle
 * ones for longer. AWS's keep them for 60 s by default, and Google Cloud's for 600 s.
 */
const KEEP_ALIVE_MS = 620_000;

export type Checks = ReadonlyMap<string, () => boolean>;

/**
 * Serves /healthz, /readyz and /metrics. Liveness ignores the servers that the service depends on:
 * restarting it would not bring them back.
 */
export async function serveProbes(
  address: ListenAddress,
  checks: Checks,
  metrics: Registry,
  otherRoutes: () => RequestListener | undefined,
): Promise<void> {
  const server = createServer(
    { requestTimeout: 10_000, connectionsCheckingInterval: 2000, keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => {
      const path = request.url?.split('?')[0];
      if (path === '/healthz') return answer(response, 200, 'ok\n');
      if (path === '/readyz') {
        const results = [...checks].map(([name, check]) => ({ name, ok: check() }));
        const lines = results.map(({ name, ok }) => `[${ok ? '+' : '-'}] ${name}\n`);
        return answer(response, results.every(({ ok }) => ok) ? 200 : 503, lines.join(''));
      }
      if (path !== '/metrics') return (otherRoutes() ?? notFound)(request, response);
      void metrics.metrics().then((text) => answer(response, 200, text, metrics.contentType));
    },
  );
  try {
    await once(server.listen(address), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new SettingError(
      serviceSettings.httpAddr,
      `cannot be listened on (${code}): choose a free local address`,
    );
  }
}

const notFound: RequestListener = (_request, response) =>
  answer(response, 404, 'try /healthz, /readyz or /metrics\n');

function answer(response: ServerResponse, status: number, body: string, type = 'text/plain'): void {
  response.writeHead(status, { 'content-type': type }).end(body);
}
