import { groupOf, keyOf, type ObjectRef, quoteAll, type RequeueRule, SECOND } from '@freshet/api';
import { settingIn } from '@freshet/inspect/access/workload-settings';
import { servicesOf, titleOf, type Workload } from '@freshet/inspect/access/workloads';
import { CLUSTER_SECRET_SYNCS, discover, hasCode, type KubeClient, list, REQUEUE_RULES } from '@freshet/kube';
import { inGroupsOf, type SettingValues } from '@freshet/runtime';
import { remedyWithout } from './cluster.ts';
import { attempt, type Finding, ok, problem, unknown, unlessAny, warning } from './finding.ts';
import { type Need, NEEDS, VERBS_FOR_A_RULE } from './needs.ts';
import { reachSettings } from './reach.ts';

const REVIEWS_AT_ONCE = 32;
/** An install that lists its namespaces takes some thirty reviews for each. */
const REVIEWS_TIMEOUT_MS = 30 * SECOND;
const LEASE_NAME = 'freshet-watcher';

export type Reach = SettingValues<typeof reachSettings>;

interface Holder extends Reach {
  service: string;
  /** Absent for the caller. */
  account?: ObjectRef;
}

type RuleKind = Omit<Need, 'verbs'>;

/** Those of the workloads' service accounts. Without workloads the services run elsewhere, perhaps as the caller. */
export async function checkRights(
  kube: KubeClient,
  workloads: Workload[],
  own: () => Reach,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const holders = new Map<string, Holder>();
  for (const workload of workloads) {
    const own = holdersOf(workload);
    if (!own) findings.push(unreadable(workload));
    for (const holder of own ?? []) holders.set(JSON.stringify(holder), holder);
  }
  if (workloads.length === 0) {
    const { leaseNamespace, ...scope } = own();
    for (const service of Object.keys(NEEDS))
      holders.set(service, { service, ...scope, leaseNamespace: leaseNamespace || kube.namespace });
  }

  const watchers = [...holders.values()].filter(({ service }) => service === 'watcher');
  const isLimited = ({ namespaces, clusterKinds }: Reach): boolean => namespaces.length > 0 || !clusterKinds;
  if (watchers.length > 0 && watchers.every(isLimited)) findings.push(await copiesNotServed(kube));

  const kinds: RuleKind[] = [];
  if ([...holders.values()].some(({ clusterKinds }) => clusterKinds)) {
    const remedy = remedyWithout('list requeuerules');
    findings.push(
      ...(await attempt('the kinds that RequeueRules name', remedy, () => collectRuleKinds(kube, kinds))),
    );
  }
  const reviews = [...holders.values()].map((holder) =>
    attempt(
      nameOf(holder),
      remedyWithout('create subjectaccessreviews'),
      () => review(kube, holder, kinds),
      REVIEWS_TIMEOUT_MS,
    ),
  );
  return unlessAny(
    [...(await Promise.all(reviews)).flat(), ...findings],
    'no service that needs any was found',
  );
}

/** One for each of its services that needs rights. Undefined if its settings cannot be read. */
function holdersOf(workload: Workload): Holder[] | undefined {
  const services = servicesOf(workload).filter((service) => service in NEEDS);
  if (services.length === 0) return [];
  const namespaces = settingIn(workload, reachSettings.namespaces);
  const clusterKinds = settingIn(workload, reachSettings.clusterKinds);
  const leaseNamespace = settingIn(workload, reachSettings.leaseNamespace);
  if (namespaces === undefined || clusterKinds === undefined || leaseNamespace === undefined)
    return undefined;
  const { namespace, pod } = workload;
  return services.map((service) => ({
    service,
    account: { namespace, name: pod.serviceAccountName || 'default' },
    namespaces,
    clusterKinds,
    leaseNamespace: leaseNamespace || namespace,
  }));
}

function unreadable(workload: Workload): Finding {
  return unknown(
    `cannot tell where ${titleOf(workload)} needs rights: a setting is wrong, or is kept elsewhere`,
    `where it sets ${Object.values(reachSettings)
      .map(({ env }) => env)
      .join(', ')}, give valid, plain values`,
  );
}

/** The limit is meant, so it is worth a warning only where such an object exists. */
async function copiesNotServed(kube: KubeClient): Promise<Finding> {
  const names: string[] = [];
  await list(
    kube,
    { resource: CLUSTER_SECRET_SYNCS },
    ({ metadata }) => void names.push(metadata.name),
  ).catch((error: unknown) => {
    if (!hasCode(error, 403, 404)) throw error;
  });
  const message = `this install is limited by ${reachSettings.namespaces.env} or ${reachSettings.clusterKinds.env}, so it serves no ClusterSecretSync`;
  if (names.length === 0) return ok(message);
  const remedy = `unless another install serves ${quoteAll(names)}, lift the limit, or use a SecretSync in each namespace`;
  return warning(message, remedy);
}

async function collectRuleKinds(kube: KubeClient, kinds: RuleKind[]): Promise<Finding[]> {
  const rules: RequeueRule[] = [];
  await list(kube, { resource: REQUEUE_RULES }, (rule) => void rules.push(rule)).catch((error: unknown) => {
    // Without the CRD there are no rules.
    if (!hasCode(error, 404)) throw error;
  });
  const findings = rules.map(({ metadata: { name }, spec: { resource } }) =>
    attempt(
      `the RequeueRule ${name}`,
      () => `see kubectl describe requeuerule ${name}`,
      async () => {
        const served = await discover(kube, resource);
        if (!served) {
          const message = `the RequeueRule ${name} names ${resource.kind} in ${resource.apiVersion}, which is not served`;
          return [warning(message, 'install that kind, or correct or delete the rule')];
        }
        const where = served.namespaced ? 'served' : 'cluster';
        kinds.push({
          group: groupOf(resource.apiVersion),
          resources: [served.plural],
          where,
          onlyFor: `the RequeueRule ${name}`,
        });
        return [];
      },
    ),
  );
  return (await Promise.all(findings)).flat();
}

async function review(kube: KubeClient, holder: Holder, kinds: RuleKind[]): Promise<Finding[]> {
  const forRules = kinds.map((kind): Need => ({ ...kind, verbs: VERBS_FOR_A_RULE[holder.service] ?? [] }));
  const findings: Finding[] = [];
  const isLimited = holder.namespaces.length > 0;
  const usual = (NEEDS[holder.service] ?? []).filter(
    ({ onlyClusterWide }) => !(onlyClusterWide && isLimited),
  );
  const needs = holder.clusterKinds
    ? [...usual, ...forRules]
    : usual.filter(({ where }) => where !== 'cluster');
  for (const need of needs) {
    const lacking = await lackingOf(kube, holder, need);
    if (!lacking) continue;
    const message = `${nameOf(holder)} may not ${lacking}`;
    const remedy = `grant that in a Role or ClusterRole that is bound to ${holder.account ? 'the account' : 'the user of this kubeconfig'}`;
    if (!need.onlyFor) findings.push(problem(message, remedy));
    else if (forRules.includes(need))
      findings.push(problem(`${message}, which ${need.onlyFor} needs`, remedy));
    else findings.push(warning(message, `if you use ${need.onlyFor}, ${remedy}`));
  }
  if (findings.length === 0) return [ok(`${nameOf(holder)} has all that it needs`)];
  return holder.account ? findings : asCallers(holder, findings);
}

/** The caller may be a tenant, whose missing rights say nothing about the install. */
function asCallers({ service }: Holder, findings: Finding[]): Finding[] {
  const lacks = findings.filter(({ result }) => result === 'problem').map(({ message }) => message);
  if (lacks.length === 0) return findings;
  const remedy = `give Freshet's namespace with -n, or if the ${service} does run with this kubeconfig, grant it those rights`;
  return [
    unknown(
      `cannot check the ${service}'s rights: its workload was not found, and ${lacks.join('; ')}`,
      remedy,
    ),
  ];
}

/** What is refused of a need, in words, if anything is. */
async function lackingOf(kube: KubeClient, holder: Holder, need: Need): Promise<string | undefined> {
  const served = holder.namespaces.length > 0 ? holder.namespaces : [''];
  const namespaces = { cluster: [''], served, lease: [holder.leaseNamespace] }[need.where];
  const questions = need.resources.flatMap((path) =>
    need.verbs.flatMap((verb) => namespaces.map((namespace) => ({ path, verb, namespace }))),
  );
  const refused: typeof questions = [];
  for (const group of inGroupsOf(REVIEWS_AT_ONCE, questions)) {
    const answers = await Promise.all(
      group.map(({ path, verb, namespace }) => {
        const [resource, subresource] = path.split('/');
        // RBAC can limit every verb but create to one name.
        const name = need.where === 'lease' && verb !== 'create' ? LEASE_NAME : undefined;
        return isAllowed(kube, holder.account, {
          group: need.group,
          resource,
          subresource,
          verb,
          namespace,
          name,
        });
      }),
    );
    refused.push(...group.filter((_, index) => !answers[index]));
  }
  if (refused.length === 0) return undefined;
  const all = (key: keyof (typeof refused)[number]): string =>
    [...new Set(refused.map((question) => question[key]))].join(', ');
  return `${all('verb')} ${all('path')}${need.group && ` (${need.group})`} ${all('namespace') ? `in ${all('namespace')}` : 'cluster-wide'}`;
}

/** A review is only a question: the API server stores nothing. */
async function isAllowed(
  kube: KubeClient,
  account: ObjectRef | undefined,
  resourceAttributes: object,
): Promise<boolean> {
  const subject = account && {
    user: `system:serviceaccount:${account.namespace}:${account.name}`,
    groups: ['system:serviceaccounts', `system:serviceaccounts:${account.namespace}`, 'system:authenticated'],
  };
  const path = `/apis/authorization.k8s.io/v1/${account ? '' : 'self'}subjectaccessreviews`;
  const body = { spec: { ...subject, resourceAttributes } };
  return (await kube.call<{ status: { allowed: boolean } }>('POST', path, { body })).status.allowed;
}

function nameOf({ service, account }: Holder): string {
  return account ? `the ${service}'s account ${keyOf(account)}` : `a ${service} with this kubeconfig`;
}
