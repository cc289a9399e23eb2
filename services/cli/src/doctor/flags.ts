import { busSettings } from '@freshet/bus/settings';
import { kubeSettings } from '@freshet/kube/settings';
import { redisSettings } from '@freshet/scheduler/settings';
import type { Command } from 'commander';
import { checkChosenCluster } from '../access/chosen-cluster.ts';
import { installSetting } from '../access/flags.ts';
import type { DoctorFlags } from '../commands/doctor.ts';
import { addSettings, isGiven } from '../setting-flags.ts';
import { AREAS } from './areas.ts';
import { reachSettings } from './reach.ts';

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('Check the install, and name the remedy for what is wrong')
    .description(
      'Check the cluster, the CRDs, the rights, NATS, Redis and the services. It changes nothing. ' +
        'It exits with 1 if it finds a problem, and else with 3 if a check could not be made.',
    )
    .option('-n, --namespace <namespace>', "where Freshet's pods are; default: any")
    .option('--only <areas>', `only these of ${AREAS.join(',')}`, (areas: string, earlier?: string) =>
      earlier ? `${earlier},${areas}` : areas,
    )
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nExamples:\n  freshet doctor\n  freshet doctor -n freshet --only crds,rights --json',
    );
  const kube = addSettings(command, kubeSettings);
  const install = addSettings(command, { install: installSetting });
  const reach = addSettings(command, reachSettings);
  const nats = addSettings(command, busSettings);
  const redis = addSettings(command, redisSettings);
  command.hook('preAction', () => checkChosenCluster(command, kube()));
  command.action(async (flags: DoctorFlags) => {
    const exitCode = await (
      await import('../commands/doctor.ts')
    ).doctor(flags, {
      version: program.version() ?? '',
      kube,
      reach,
      access: () => ({
        ...kube(),
        install: install().install || (flags.namespace ?? ''),
        nats: isGiven(command, busSettings.natsUrl) ? nats() : undefined,
      }),
      redis: () => (isGiven(command, redisSettings.redisUrl) ? redis() : undefined),
    });
    // A connection to a server that hangs would keep the process alive.
    process.stdout.write('', () => process.exit(exitCode));
  });
}
