import { busSettings } from '@freshet/bus/settings';
import { kubeSettings } from '@freshet/kube/settings';
import type { Service } from '@freshet/runtime';
import type { serviceSettings, SettingValues } from '@freshet/runtime/settings';
import { settings as schedulerSettings } from '@freshet/scheduler/settings';
import { settings as syncerSettings } from '@freshet/syncer/settings';
import { settings as watcherSettings } from '@freshet/watcher/settings';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { EventsFlags } from './commands/events.ts';
import type { RequeueFlags } from './commands/requeue.ts';
import { addSettings } from './setting-flags.ts';

/** Only the flags are defined here. Each command's code is loaded when it runs. */
export function createProgram(version: string): Command {
  const program = new Command('freshet')
    .description('Keeps Kubernetes Secrets fresh: never stale, and never read without a reason.')
    .version(version)
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

  program.commandsGroup('Commands:');
  addRequeue(program);
  addEvents(program);
  addCrds(program);
  addDev(program);

  program.commandsGroup('Services:');
  addService(
    program
      .command('watcher')
      .description('Watch Kubernetes and find what needs work. One replica is active.'),
    watcherSettings,
    () => import('@freshet/watcher'),
  );
  addService(
    program.command('scheduler').description('Keep the timers and timed requests. Run any number.'),
    schedulerSettings,
    () => import('@freshet/scheduler'),
  );
  addService(
    program.command('syncer').description('Read sources and write Secrets. Run any number.'),
    syncerSettings,
    () => import('@freshet/syncer'),
  );
  return program;
}

function addService<S extends typeof serviceSettings>(
  command: Command,
  settings: S,
  load: () => Promise<{ start: (service: Service, values: SettingValues<S>) => Promise<void> }>,
): void {
  const read = addSettings(command, settings);
  command.action(async () => {
    const values = read();
    const [{ runService }, { start }] = await Promise.all([import('@freshet/runtime'), load()]);
    await runService(command.name(), values, (service) => start(service, values));
  });
}

// Commander would keep the last, and drop the others without a word.
function onlyOnce(value: string, previous: string | undefined): string {
  if (previous !== undefined)
    throw new InvalidArgumentError('It is given twice; run the command once for each.');
  return value;
}

function addRequeue(program: Command): void {
  const command = program
    .command('requeue')
    .summary('Ask for a sync, now or at a time')
    .description(
      'Ask for a sync, now or at a time. Give exactly one target. It succeeds once NATS has stored the request.',
    )
    .argument('[name]', 'target: the SecretSync NAME, or NAMESPACE/NAME')
    .option('--id <id>', "target: all with this in spec.ids, in status.ids or as a source's key", onlyOnce)
    .option('-l, --selector <selector>', 'target: all whose labels match', onlyOnce)
    .option('--backend <name>', 'target: all that read from this SecretBackend', onlyOnce)
    .option('--cluster-backend <name>', 'target: all that read from this ClusterSecretBackend', onlyOnce)
    .option(
      '-n, --namespace <namespace>',
      "default: the kubeconfig's, but all namespaces for --id and --cluster-backend",
    )
    .addOption(
      new Option('-A, --all-namespaces', 'match a selector in all namespaces').conflicts('namespace'),
    )
    .option('--at <time>', 'not before this RFC 3339 time, such as 2027-01-05T03:00:00Z')
    .addOption(
      new Option('--in <duration>', 'not before this much time has passed, such as 10s or 2h').conflicts(
        'at',
      ),
    )
    .option('--reason <text>', 'why, for the logs')
    .option('--request-id <id>', 'your name for the request, repeated in its events')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      `
Examples:
  freshet requeue db -n shop
  freshet requeue --id account-42 --at 2027-01-05T03:00:00Z --reason "key rotation"
  freshet requeue -l app=shop -A --in 10m`,
    );
  const read = addSettings(command, { ...busSettings, ...kubeSettings });
  command.action(async (name: string | undefined, flags: RequeueFlags) => {
    await (await import('./commands/requeue.ts')).requeue(name, flags, read());
  });
}

function addEvents(program: Command): void {
  const command = program
    .command('events')
    .summary('Show syncs and requests as they happen')
    .description('Show syncs and requests as they happen, until interrupted.')
    .option('-n, --namespace <namespace>', 'only those of this namespace')
    .addOption(
      new Option('-A, --all-namespaces', 'those of all namespaces, which is the default').conflicts(
        'namespace',
      ),
    )
    .option('--since <duration|time>', 'first replay what has happened since then, such as 10m')
    .option('--json', 'print each as one line of CloudEvents JSON')
    .addHelpText(
      'after',
      `
Examples:
  freshet events -n shop --since 1h
  freshet events --json | jq 'select(.type == "dev.freshet.failed")'`,
    );
  const read = addSettings(command, busSettings);
  command.action(async (flags: EventsFlags) => {
    await (await import('./commands/events.ts')).events(flags, read());
  });
}

function addCrds(program: Command): void {
  program
    .command('crds')
    .description('Print the CustomResourceDefinitions as YAML')
    .addHelpText('after', '\nExample:\n  freshet crds | kubectl apply --server-side -f -')
    .action(async () => (await import('./commands/crds.ts')).printCrds());
}

function addDev(program: Command): void {
  program
    .command('dev')
    .summary('Run a throw-away local cluster with Freshet and examples')
    .description(
      'Run a throw-away Kubernetes API server, NATS, Redis and Vault on loopback, with Freshet and examples on top. ' +
        'Programs that are not on PATH are fetched into $XDG_CACHE_HOME/freshet. ' +
        'Your own kubeconfig and cluster are never touched, and Ctrl-C leaves nothing running.',
    )
    .option('--syncers <number>', 'how many syncers to run', '1')
    .action(async (flags: { syncers: string }) => (await import('./dev/dev.ts')).dev(flags));
}
