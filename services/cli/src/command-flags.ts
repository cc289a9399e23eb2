/** The flags and the help of the commands that people type. Each command's code is loaded when it runs. */
import { busSettings } from '@freshet/bus/settings';
import { kubeSettings } from '@freshet/kube/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EventsFlags } from './commands/events.ts';
import type { RequeueFlags } from './commands/requeue.ts';
import type { ScheduleFlags } from './commands/schedule.ts';
import type { StatusFlags } from './commands/status.ts';
import type { TreeFlags } from './commands/tree.ts';
import { addSettings } from './setting-flags.ts';

// Commander would keep the last, and drop the others without a word.
function onlyOnce(value: string, previous: string | undefined): string {
  if (previous !== undefined)
    throw new InvalidArgumentError('It is given twice; run the command once for each.');
  return value;
}

function withNamespace(command: Command, fallback = "the kubeconfig's"): Command {
  return command
    .option('-n, --namespace <namespace>', `default: ${fallback}`)
    .addOption(new Option('-A, --all-namespaces', 'in all namespaces').conflicts('namespace'));
}

function withScope(command: Command): Command {
  return withNamespace(command)
    .option('-l, --selector <selector>', 'only those whose labels match', onlyOnce)
    .option('--json', 'print JSON');
}

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function addRequeue(program: Command): void {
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
    .option('--cluster-backend <name>', 'target: all that read from this ClusterSecretBackend', onlyOnce);
  withNamespace(command, "the kubeconfig's, but all namespaces for --id and --cluster-backend")
    .option(
      '--kind <kind>',
      'only objects of this kind; for the name of a cluster-scoped one, add -A',
      onlyOnce,
    )
    .option('--at <time>', 'not before this RFC 3339 time, such as 2027-01-05T03:00:00Z')
    .addOption(
      new Option('--in <duration>', 'not before this much time has passed, such as 10s or 2h').conflicts(
        'at',
      ),
    )
    .option(
      '--wait',
      'wait for the syncs; exit with 1 if one fails or is suspended, 3 if nothing matches, 4 on a timeout',
    )
    .option('--timeout <duration>', "how long --wait goes on after the request's time", '1m')
    .option('--rotate', 'also replace generated values')
    .option('--reason <text>', 'why, for the logs')
    .option('--request-id <id>', 'your name for the request, repeated in its events')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples(
        'freshet requeue db -n shop --wait',
        'freshet requeue --id account-42 --at 2027-01-05T03:00:00Z --reason "key rotation"',
        'freshet requeue -l app=shop -A --in 10m',
      ),
    );
  const read = addSettings(command, { ...busSettings, ...kubeSettings });
  command.action(async (name: string | undefined, flags: RequeueFlags) => {
    process.exitCode = await (await import('./commands/requeue.ts')).requeue(name, flags, read());
  });
}

export function addEvents(program: Command): void {
  const command = program
    .command('events')
    .summary('Show syncs and requests as they happen')
    .description('Show syncs and requests as they happen, until interrupted.')
    .argument('[name]', 'only those of SecretSyncs of this name');
  withNamespace(command, 'all')
    .option('--type <types>', 'only these, such as changed,failed', onlyOnce)
    .option('--since <duration|time>', 'first replay what has happened since then, such as 10m')
    .option('--json', 'print each as one line of CloudEvents JSON')
    .addHelpText(
      'after',
      examples('freshet events -n shop --since 1h', 'freshet events --type failed,expired --json'),
    );
  const read = addSettings(command, busSettings);
  command.action(async (name: string | undefined, flags: EventsFlags) => {
    await (await import('./commands/events.ts')).events(name, flags, read());
  });
}

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .summary('Show SecretSyncs, those that need attention first')
    .description(
      'Show SecretSyncs, those that need attention first. It exits with 1 if any is expired, failing or overdue.',
    )
    .argument('[name]', 'only this one')
    .addHelpText('after', examples('freshet status -A', 'freshet status -n shop -l app=shop --json'));
  const read = addSettings(withScope(command), kubeSettings);
  command.action(async (name: string | undefined, flags: StatusFlags) => {
    process.exitCode = await (await import('./commands/status.ts')).status(name, flags, read().kubeconfig);
  });
}

export function addSchedule(program: Command): void {
  const command = program
    .command('schedule')
    .summary('Show what will run when')
    .description(
      'Show what will run when, timed requests included, and the backend reads a day that this comes to.',
    )
    .addHelpText(
      'after',
      examples('freshet schedule -A', 'freshet schedule -n shop --json | jq .readsPerDay'),
    );
  const read = addSettings(withScope(command), { ...kubeSettings, ...busSettings });
  command.action(async (flags: ScheduleFlags) =>
    (await import('./commands/schedule.ts')).schedule(flags, read()),
  );
}

export function addTree(program: Command): void {
  const command = program
    .command('tree')
    .summary('Show the chain that a SecretSync is part of')
    .description(
      "Show the chain that a SecretSync is part of, from backend to last copy, with each hop's state.",
    )
    .argument('<name>', 'the SecretSync NAME, or NAMESPACE/NAME')
    .option('-n, --namespace <namespace>', "default: the kubeconfig's")
    .option('--json', 'print JSON')
    .addHelpText('after', examples('freshet tree cluster-access -n apps'));
  const read = addSettings(command, kubeSettings);
  command.action(async (name: string, flags: TreeFlags) =>
    (await import('./commands/tree.ts')).tree(name, flags, read().kubeconfig),
  );
}
