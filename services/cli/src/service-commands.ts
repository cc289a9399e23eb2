import { settings as cosiSettings } from '@freshet/cosi/settings';
import { settings as gatewaySettings } from '@freshet/gateway/settings';
import type { Service } from '@freshet/runtime';
import type { serviceSettings, Settings, SettingValues } from '@freshet/runtime/settings';
import { tuneV8 } from '@freshet/runtime/v8';
import { settings as schedulerSettings } from '@freshet/scheduler/settings';
import { settings as syncerSettings } from '@freshet/syncer/settings';
import { settings as watcherSettings } from '@freshet/watcher/settings';
import type { Command } from 'commander';
import { addSettings } from './setting-flags.ts';

type Load<S extends Settings> = () => Promise<{
  start: (service: Service, values: SettingValues<S>) => Promise<void>;
}>;

const watcher: Load<typeof watcherSettings> = () => import('@freshet/watcher');
const scheduler: Load<typeof schedulerSettings> = () => import('@freshet/scheduler');
const syncer: Load<typeof syncerSettings> = () => import('@freshet/syncer');

/** A process loads the code of only the services that it runs. */
export function addServiceCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description);
  run(
    command('all', 'Run the watcher, the scheduler and the syncer in one process. Run any number.'),
    { ...watcherSettings, ...schedulerSettings, ...syncerSettings },
    { watcher, scheduler, syncer },
  );
  run(
    command('watcher', 'Watch Kubernetes and find what needs work. One replica is active.'),
    watcherSettings,
    { watcher },
  );
  run(command('scheduler', 'Keep the timers and timed requests. Run any number.'), schedulerSettings, {
    scheduler,
  });
  run(command('syncer', 'Read sources and write Secrets. Run any number.'), syncerSettings, { syncer });
  run(command('gateway', 'Take requeue requests and webhooks over HTTP. Run any number.'), gatewaySettings, {
    gateway: () => import('@freshet/gateway'),
  });
  run(command('cosi', "Re-grant COSI BucketAccesses on request. Run it in the driver's pod."), cosiSettings, {
    cosi: () => import('@freshet/cosi'),
  });
}

function run<S extends typeof serviceSettings>(
  command: Command,
  settings: S,
  services: Record<string, Load<NoInfer<S>>>,
): void {
  const read = addSettings(command, settings);
  command.action(async () => {
    const values = read();
    tuneV8();
    const { runServices } = await import('@freshet/runtime');
    const starts: Record<string, (service: Service) => Promise<void>> = {};
    for (const [name, load] of Object.entries(services)) {
      const { start } = await load();
      starts[name] = (service) => start(service, values);
    }
    await runServices({ name: command.name(), version: command.parent?.version() ?? '' }, values, starts);
  });
}
