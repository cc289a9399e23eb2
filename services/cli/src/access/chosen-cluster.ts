import { busSettings } from '@freshet/bus/settings';
import { kubeSettings, type KubeValues } from '@freshet/kube/settings';
import { flagOf } from '@freshet/runtime/settings';
import type { Command } from 'commander';
import { isGiven, isGivenAsFlag } from '../setting-flags.ts';

/** A NATS address wins over the kubeconfig, so a user who chose a cluster may be about to act on another install. */
export async function checkChosenCluster(
  command: Command,
  { kubeconfig, context }: KubeValues,
): Promise<void> {
  if (!isGiven(command, busSettings.natsUrl)) return;
  // This throws for a context that does not exist. Without one, a command may need no kubeconfig at all.
  if (context) (await import('@freshet/kube')).KubeClient.fromKubeconfig(kubeconfig, context);

  if (isGivenAsFlag(command, busSettings.natsUrl)) return;
  const flags = [kubeSettings.context, kubeSettings.kubeconfig]
    .filter((setting) => isGivenAsFlag(command, setting))
    .map(flagOf);
  if (flags.length > 0)
    process.stderr.write(
      `Warning: NATS is reached at FRESHET_NATS_URL, not through ${flags.join(' and ')}, and may belong to another install. Unset the variable to use that cluster's NATS, or give the address with --nats-url.\n`,
    );
}
