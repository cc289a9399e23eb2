/** Workloads without pods. Each restart raises the generation by one. */
export function workload(t, kind, name, spec = { containers: [{ name: 'app', image: 'app' }] }) {
  const labels = { app: name };
  return {
    apiVersion: kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1',
    kind,
    metadata: { namespace: t.namespace, name },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec },
    },
  };
}

export const restartsOf = async (world, object) => (await world.get(object)).metadata.generation - 1;
