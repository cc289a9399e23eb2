import { Bus } from '@freshet/bus';
import { Freshet } from '@freshet/client';
import { Counter, type Service, SettingError, type SettingValues } from '@freshet/runtime';
import { Caller } from './callers.ts';
import { createApp } from './routes.ts';
import { settings } from './settings.ts';

export async function start(service: Service, values: SettingValues<typeof settings>): Promise<void> {
  const name = values.gatewayTokenName || undefined;
  const grants = [...values.gatewayToken.map((grant) => ({ ...grant, name })), ...values.gatewayTokens];
  if (grants.length === 0) {
    throw new SettingError(
      settings.gatewayToken,
      'is not set: without a token, anyone could cause backend reads',
    );
  }
  if (new Set(grants.map(({ token }) => token)).size < grants.length) {
    throw new SettingError(
      settings.gatewayTokens,
      'repeats a token: list each once, with all of its namespaces',
    );
  }

  // The routes answer 503 while the service still waits for NATS.
  let client: () => Freshet | undefined = () => undefined;
  const app = createApp({
    callers: grants.map((grant) => new Caller(grant, values.gatewayRate)),
    client: () => client(),
    log: service.log,
    answers: new Counter({
      name: 'freshet_gateway_requests_total',
      help: 'HTTP requests, by route and status.',
      labelNames: ['route', 'status'],
      registers: [service.metrics],
    }),
  });
  await app.ready();
  service.serve((request, response) => app.routing(request, response));

  const bus = await Bus.join(service, values, { onlyProduces: true });
  // The broker may have come back empty, and the gateway has no consumer that would notice.
  bus.onReconnect(
    () =>
      void bus
        .ensureStreamsIfAllowed()
        .catch((error: unknown) => service.log.warn({ error }, 'cannot check the streams')),
  );
  const freshet = new Freshet(bus.connection);
  client = () => (bus.connected && !service.stopping.aborted ? freshet : undefined);
}
