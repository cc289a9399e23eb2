import { Argument, Command } from 'commander';
import { addClusterCommands, examples } from './command-flags.ts';
import type { ImportFlags } from './commands/import.ts';
import type { RenderFlags } from './commands/render.ts';
import { COMPLETE, SCRIPTS } from './completion/scripts.ts';
import { addServiceCommands } from './service-commands.ts';

/** Only the flags are defined here. Each command's code is loaded when it runs. */
export function createProgram(name: string, version: string): Command {
  const program = new Command(name)
    .description('Keeps Kubernetes Secrets fresh: never stale, and never read without a reason.')
    .version(version)
    .configureOutput({
      // The examples in the help are written for the name freshet.
      writeOut: (text) => process.stdout.write(text.replace(/(?<=^ {2}|\| )freshet(?= [a-z])/gm, name)),
      // A misspelt --flag=value is quoted whole, and the value may be a password.
      outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/s, "$1'")),
    })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

  program.commandsGroup('Commands:');
  addClusterCommands(program);
  addRender(program);
  addImport(program);
  addCrds(program);
  addDev(program);
  addCompletion(program);

  program.commandsGroup('Services:');
  addServiceCommands(program);
  return program;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function addRender(program: Command): void {
  program
    .command('render')
    .summary('Show the Secret that a manifest would give')
    .description(
      'Show the Secret that each SecretSync or ClusterSecretSync would give for sample values, or its error. No cluster is used. ' +
        'A source without a sample gets placeholders. It exits with 1 on an error, and with 3 if there is neither kind.',
    )
    .argument('[file...]', 'YAML or JSON files, or directories; - or none for standard input')
    .option(
      '--values <file>',
      "YAML or JSON that maps a source's key, or a property, to its sample; may be repeated",
      collect,
    )
    .option('--set <name=value>', 'one such sample; may be repeated', collect)
    .option('--show-values', 'do not mask the values')
    .option('-n, --namespace <name>', 'the namespace of objects that name none')
    .option('--json', 'print a List, and each finding as a line of JSON')
    .addHelpText(
      'after',
      examples(
        'freshet render db.yaml',
        'freshet render db.yaml --set username=shop --set password=p@ss --show-values',
        'helm template shop ./chart | freshet render --values samples.yaml',
      ),
    )
    .action(async (files: string[], flags: RenderFlags) => {
      process.exitCode = await (await import('./commands/render.ts')).render(files, flags);
    });
}

function addImport(program: Command): void {
  program
    .command('import')
    .summary('Convert from ESO, KES, Reflector or kubernetes-replicator')
    .description(
      'Print the Freshet resources for those of External Secrets Operator (ESO) or kubernetes-external-secrets (KES), ' +
        'and for the annotations of Reflector and kubernetes-replicator. ' +
        'What cannot be converted exactly is named on standard error, and the exit code is 1. No cluster is used.',
    )
    .argument('[file...]', 'YAML or JSON files, or directories; - or none for standard input')
    .option('-n, --namespace <name>', 'the namespace of objects that name none')
    .option(
      '--source-namespace <name>',
      'where the value of each ClusterExternalSecret is read and kept (default: with the credentials of its store)',
    )
    .option(
      '--exclude-namespaces <patterns>',
      'the namespaces that Reflector or kubernetes-replicator is set to skip, such as kube-*',
      collect,
    )
    .option('--ambient', "use the syncer's cloud identity where the old controller used its own")
    .option(
      '--service-account <namespace/name>',
      'the account with which the old controller logged in to Vault',
    )
    .option(
      '--kes-env <NAME=VALUE>',
      'a variable of the KES controller, such as VAULT_ADDR; may be repeated',
      collect,
    )
    .option('--kes-unrestricted', "Namespaces that are not in the input have none of KES's annotations")
    .option('--trial', 'write each Secret as NAME-trial, to compare it with the live one')
    .option('--json', 'print a List, and each finding as a line of JSON')
    .addHelpText('after', '\nExample:\n  freshet import stores.yaml apps/ > freshet.yaml')
    .action(async (files: string[], flags: ImportFlags) =>
      (await import('./commands/import.ts')).importResources(files, flags),
    );
}

function addCrds(program: Command): void {
  program
    .command('crds')
    .description('Print the CustomResourceDefinitions as YAML')
    .addHelpText('after', '\nExample:\n  freshet crds | kubectl apply --server-side -f -')
    .action(async () => (await import('./commands/crds.ts')).printCrds());
}

function addCompletion(program: Command): void {
  program
    .command('completion')
    .description('Print the script that lets a shell complete commands, flags and names')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      examples(
        'freshet completion bash > ~/.local/share/bash-completion/completions/freshet',
        'freshet completion zsh > "${fpath[1]}/_freshet"',
        'freshet completion fish > ~/.config/fish/completions/freshet.fish',
      ),
    )
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  program
    .command(COMPLETE, { hidden: true })
    .argument('[word...]')
    .action(async (words: string[]) => (await import('./commands/complete.ts')).complete(program, words));
}

function addDev(program: Command): void {
  program
    .command('dev')
    .summary('Run a throw-away local cluster with Freshet and examples')
    .description(
      'Run a throw-away Kubernetes API server, NATS, Redis and Vault on loopback, with Freshet, examples and the console on top. ' +
        'Programs that are not on PATH are fetched into $XDG_CACHE_HOME/freshet. ' +
        'Your own kubeconfig and cluster are never touched, and Ctrl-C leaves nothing running.',
    )
    .option('--syncers <number>', 'how many syncers to run', '1')
    .action(async (flags: { syncers: string }) => (await import('./dev/dev.ts')).dev(flags));
}
