import { writeKubeconfig } from '@freshet/sandbox';

const REVIEW = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectRulesReview' };

/** The verbs that RBAC gives a user for each resource in a namespace, without the reviews that anyone may ask for. */
export async function rightsOf(world, user, namespace) {
  const args = [
    'create',
    `--as=${user}`,
    '--raw=/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
    '-f-',
  ];
  const { status } = JSON.parse(
    await world.kubectl(args, JSON.stringify({ ...REVIEW, spec: { namespace } })),
  );
  const rights = {};
  for (const { resources, verbs } of status.resourceRules) {
    for (const resource of resources.filter((name) => !name.startsWith('selfsubject')))
      rights[resource] = new Set([...(rights[resource] ?? []), ...verbs]);
  }
  return rights;
}

export const accountOf = (component, namespace = 'freshet') =>
  `system:serviceaccount:${namespace}:freshet-${component}`;

/** The kubeconfig of an account that may do anything in one namespace, or what `rules` allow, and nothing outside it. */
export async function tenantKubeconfig(group, kubernetes, namespace, rules = []) {
  const metadata = { namespace, name: 'tenant' };
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const role =
    rules.length > 0 ? { kind: 'Role', name: 'tenant' } : { kind: 'ClusterRole', name: 'cluster-admin' };
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', ...role };
  const items = [
    ...(rules.length > 0 ? [{ apiVersion, kind: 'Role', metadata, rules }] : []),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef,
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  ];
  await kubernetes.kubectl(['create', '-f-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const token = (await kubernetes.kubectl(['create', 'token', 'tenant', '-n', namespace])).trim();
  return writeKubeconfig(group.file(`tenant-${namespace}`), { ...kubernetes, token }, namespace);
}
