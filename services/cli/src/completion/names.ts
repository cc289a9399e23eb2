import { SECOND } from '@freshet/api';
import { loadKubeConfig, NAMESPACES, SECRET_SYNCS } from '@freshet/kube';
import { kubeSettings } from '@freshet/kube/settings';
import { within } from '@freshet/runtime';
import { Cluster } from '../cluster.ts';

const TIMEOUT_MS = 3 * SECOND;

/** The names that the kubeconfig or its cluster has for the argument or flag. `given` holds the flags so far. */
export async function namesFor(what: string, given: Record<string, string>): Promise<string[]> {
  const {
    kubeconfig = process.env[kubeSettings.kubeconfig.env] ?? '',
    context = process.env[kubeSettings.context.env] ?? '',
    namespace,
  } = given;
  if (what === 'context') return loadKubeConfig(kubeconfig).contexts.map(({ name }) => name);
  const cluster = new Cluster({ kubeconfig, context });
  const listing =
    what === 'namespace'
      ? cluster.list(NAMESPACES)
      : cluster.list(SECRET_SYNCS, cluster.namespaceFor({ namespace }));
  return (await within(TIMEOUT_MS, 'Kubernetes', listing)).map(({ metadata }) => metadata.name);
}
