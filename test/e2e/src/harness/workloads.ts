/** Workloads without pods. Each restart raises the generation by one. */
export function workload(t, kind, name) {
  const labels = { app: name };
  return {
    apiVersion: kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1',
    kind,
    metadata: { namespace: t.namespace, name },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }] } },
    },
  };
}

export const restartsOf = async (world, object) => (await world.get(object)).metadata.generation - 1;

/** Stands in for Argo's CRD. */
export async function installRollouts(world) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await world.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'rollouts.argoproj.io' },
    spec: {
      group: 'argoproj.io',
      scope: 'Namespaced',
      names: { kind: 'Rollout', plural: 'rollouts' },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  });
  await world.kubectl(['wait', '--for=condition=Established', 'crd/rollouts.argoproj.io']);
}
