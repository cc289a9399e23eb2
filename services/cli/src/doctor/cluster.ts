import { hasCode, KubeClient } from '@freshet/kube';
import type { KubeValues } from '@freshet/kube/settings';
import { SettingError, within } from '@freshet/runtime';
import { TIMEOUT_MS, problem, type Reached, unknown } from './finding.ts';

export interface ApiServer {
  kube: KubeClient;
  version: string;
}

export async function reachCluster(read: () => KubeValues): Promise<Reached<ApiServer>> {
  try {
    const { kubeconfig, context } = read();
    const kube = KubeClient.fromKubeconfig(kubeconfig, context);
    const asking = kube.call<{ gitVersion: string }>('GET', '/version');
    return { value: { kube, version: (await within(TIMEOUT_MS, 'it', asking)).gitVersion } };
  } catch (error) {
    if (error instanceof SettingError)
      return { failure: unknown(error.message, 'set KUBECONFIG, or choose other checks with --only') };
    if (hasCode(error, 401, 403))
      return { failure: problem('the API server refuses your credentials', 'renew those in KUBECONFIG') };
    const message = `cannot reach the API server: ${(error as Error).message}`;
    return { failure: problem(message, 'check KUBECONFIG, and that the cluster is up') };
  }
}

/** For a check that the API server did not let us make. `right` is what the check needs. */
export function remedyWithout(right: string): (error: unknown) => string {
  return (error) =>
    hasCode(error, 403) ? `run it as a user who may ${right}` : 'check the API server, and run it again';
}
