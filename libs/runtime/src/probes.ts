import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import type { Registry } from 'prom-client';
import type { RunningService } from './service.ts';
import { type ListenAddress, serviceSettings, SettingError } from './settings.ts';

/**
 * A load balancer answers 502 if it reuses a connection just as the server closes it, so the server must keep idle
 * ones for longer. AWS's keep them for 60 s by default, and Google Cloud's for 600 s.
 */
const KEEP_ALIVE_MS = 620_000;

/**
 * Serves /healthz, /readyz and /metrics. Liveness ignores the servers that the service depends on:
 * restarting it would not bring them back.
 */
export async function serveProbes(
  address: ListenAddress,
  services: readonly RunningService[],
  metrics: Registry,
): Promise<void> {
  const server = createServer(
    { requestTimeout: 10_000, connectionsCheckingInterval: 2000, keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => {
      const path = request.url?.split('?')[0];
      if (path === '/healthz') return answer(response, 200, 'ok\n');
      if (path === '/readyz') return answerReadiness(response, services);
      if (path !== '/metrics')
        return (services.find(({ routes }) => routes)?.routes ?? notFound)(request, response);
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

function answerReadiness(response: ServerResponse, services: readonly RunningService[]): void {
  const results = services.flatMap((service) => {
    const prefix = services.length > 1 ? `${service.name}/` : '';
    return service.check().map(({ check, passes }) => ({ name: prefix + check, passes }));
  });
  const lines = results.map(({ name, passes }) => `[${passes ? '+' : '-'}] ${name}\n`);
  answer(response, results.every(({ passes }) => passes) ? 200 : 503, lines.join(''));
}

const notFound: RequestListener = (_request, response) =>
  answer(response, 404, 'try /healthz, /readyz or /metrics\n');

function answer(response: ServerResponse, status: number, body: string, type = 'text/plain'): void {
  response.writeHead(status, { 'content-type': type }).end(body);
}
