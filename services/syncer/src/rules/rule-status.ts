/** The conditions of a RequeueRule. */
import {
  ANNOTATIONS,
  type Condition,
  formatTime,
  groupOf,
  inEffectSince,
  type RequeueRule,
  type RequeueRuleStatus,
  type RuleReason,
} from '@freshet/api';
import type { RuleReport } from '@freshet/bus';
import { discover, type KubeClient, type ServedKind } from '@freshet/kube';

export interface Verdict {
  reason: RuleReason;
  message: string;
}

export async function verdictOn(
  kube: KubeClient,
  { spec: { resource } }: RequeueRule,
  watching: RuleReason,
): Promise<Verdict> {
  const what = `${resource.kind} in ${resource.apiVersion}`;
  if (watching === 'Unavailable') {
    return {
      reason: watching,
      message: `The API server cannot list ${what}; check its APIService or conversion webhook`,
    };
  }
  const kind = watching === 'KindNotFound' ? undefined : await discover(kube, resource);
  if (!kind)
    return {
      reason: 'KindNotFound',
      message: `The cluster serves no ${what}; install its CRD, or correct spec.resource`,
    };

  const missing = [
    ...(watching === 'Forbidden' ? ['the watcher list and watch'] : []),
    ...((await may(kube, 'get', kind)) && (await may(kube, 'patch', kind))
      ? []
      : ['the syncer get and patch']),
  ];
  if (missing.length === 0) return { reason: 'Watching', message: `Every ${what} can be woken` };
  const role =
    kind.namespaced && kube.scope.isLimited
      ? 'a Role in each namespace that Freshet serves'
      : 'a ClusterRole';
  return {
    reason: 'Forbidden',
    message: `With ${role}, let ${missing.join(', and ')} ${kind.plural} in ${resource.apiVersion}`,
  };
}

async function may(kube: KubeClient, verb: string, kind: ServedKind): Promise<boolean> {
  const about = { verb, group: groupOf(kind.apiVersion), resource: kind.plural };
  const reviews = kube.scope
    .partsOf(kind)
    .map((namespace) =>
      kube.call<{ status: { allowed: boolean } }>(
        'POST',
        '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
        { body: { spec: { resourceAttributes: { ...about, namespace } } } },
      ),
    );
  return (await Promise.all(reviews)).every(({ status }) => status.allowed);
}

export function statusOf(
  rule: RequeueRule,
  verdict: Verdict,
  loops: RuleReport['loops'],
  now: number,
): RequeueRuleStatus {
  const observedGeneration = rule.metadata.generation;
  const ready: Condition = {
    type: 'Ready',
    status: verdict.reason === 'Watching' ? 'True' : 'False',
    ...verdict,
  };
  const conditions = [ready, ...(loops ? [loopingCondition(rule, loops)] : [])].map((condition) => {
    const before = rule.status?.conditions?.find(({ type }) => type === condition.type);
    const lastTransitionTime =
      before?.status === condition.status ? before.lastTransitionTime : formatTime(now);
    return { ...condition, observedGeneration, lastTransitionTime };
  });
  return { observedGeneration, conditions, internal: { since: inEffectSince(rule) } };
}

function loopingCondition(
  { spec }: RequeueRule,
  { count, objects }: NonNullable<RuleReport['loops']>,
): Condition {
  const others = count > objects.length ? ` and ${count - objects.length} more` : '';
  return {
    type: 'Looping',
    status: 'True',
    reason: 'BackingOff',
    message:
      `A Secret changes after each wake-up of ${spec.resource.kind} ${objects.join(', ')}${others}, so wake-ups wait for up to a minute; ` +
      `stop passing ${spec.annotation} and ${ANNOTATIONS.wokenFor}-* on to the objects in spec.secretsOf`,
  };
}
