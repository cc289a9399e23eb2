import { setMaxListeners } from 'node:events';
import { collectDefaultMetrics, register } from 'prom-client';
import { createLogger } from './log.ts';
import { scrapedGauge } from './metrics.ts';
import { serveProbes } from './probes.ts';
import { RunningService, type Service } from './service.ts';
import { type serviceSettings, SettingError, type SettingValues } from './settings.ts';

/** Inside the 30 s that Kubernetes grants by default. */
const SHUTDOWN_DEADLINE_MS = 25_000;

/**
 * Runs the services, by name, until SIGTERM or SIGINT. They start and stop side by side, as they would in separate
 * processes, so one that waits for a server holds up no other. An exception that nothing handles ends the process.
 */
export async function runServices(
  command: { name: string; version: string },
  { httpAddr, logLevel }: SettingValues<typeof serviceSettings>,
  starts: Record<string, (service: Service) => Promise<void>>,
): Promise<void> {
  const log = createLogger(command.name, logLevel);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const services = Object.entries(starts).map(
    ([name, start]) =>
      new RunningService(
        name,
        command.version,
        createLogger(name, logLevel),
        register,
        stopping.signal,
        start,
      ),
  );

  // Node's own handler would print the error whole, with whatever data it quotes.
  const crash = (error: unknown): never => {
    log.fatal({ error }, 'stopped by an unexpected error');
    process.exit(1);
  };
  process.on('uncaughtException', crash);

  const stop = async (signal: string): Promise<void> => {
    if (stopping.signal.aborted) return;
    log.info({ signal }, 'stopping');
    stopping.abort();
    setTimeout(() => {
      log.error('could not finish in time; the work in hand will be delivered again');
      process.exit(1);
    }, SHUTDOWN_DEADLINE_MS);
    await Promise.all(services.map((service) => service.stop()));
    log.info('stopped');
    process.exit(0);
  };
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void stop(signal));

  describeInMetrics(services);
  await serveProbes(httpAddr, services, register);
  try {
    await Promise.all(services.map((service) => service.start()));
  } catch (error) {
    if (error instanceof SettingError) throw error;
    crash(error);
  }
  log.info('started');
}

function describeInMetrics(services: readonly RunningService[]): void {
  collectDefaultMetrics();
  scrapedGauge(
    register,
    {
      name: 'freshet_build_info',
      help: '1 for each service in the process, with its release.',
      labelNames: ['component', 'version'],
    },
    () => services.map(({ name, version }) => [{ component: name, version }, 1]),
  );
  scrapedGauge(
    register,
    {
      name: 'freshet_check_passing',
      help: '1 while this check of /readyz passes.',
      labelNames: ['component', 'check'],
    },
    () =>
      services.flatMap((service) =>
        service.check().map(({ check, passes }) => [{ component: service.name, check }, Number(passes)]),
      ),
  );
}
