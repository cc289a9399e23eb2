import type { Presence } from '@freshet/bus';
import { CORE_SERVICES, servicesOf, titleOf, type Workload } from '@freshet/inspect/access/workloads';
import { type Finding, ok, problem, unknown, warning } from './finding.ts';

const CONSUMER = 'see the findings about NATS; its log gives the cause';

/** For each check of /readyz. */
const REMEDIES: Partial<Record<string, string>> = {
  running: 'it is starting or stopping; if that lasts, its log says what it waits for',
  nats: 'check its way to NATS; its log gives the cause',
  watches: 'see the findings about CRDs and rights; its log names the resource',
  lease: 'check FRESHET_LEASE_NAMESPACE, and its rights on leases there',
  redis: 'check its FRESHET_REDIS_URL, and that Redis is up',
  room: 'FRESHET_DUE is full; check the watchers',
  requests: CONSUMER,
  work: CONSUMER,
  wakes: CONSUMER,
  kubernetes: 'check its way to the API server, and see the findings about CRDs and rights',
};

/** Judges the answers to a ping. `version` is this command's. */
export function judgePresent(present: Presence[], version: string): Finding[] {
  const kinds = new Set([...CORE_SERVICES, ...present.map(({ kind }) => kind).toSorted()]);
  const findings = [...kinds].flatMap((kind) =>
    judgeKind(
      kind,
      present.filter((one) => one.kind === kind),
    ),
  );
  const others = new Set(present.map((one) => one.version).filter((other) => other !== version));
  if (others.size > 0) {
    const message = `services run release ${[...others].join(', ')}, and this command is ${version}`;
    findings.push(warning(message, 'finish the upgrade, or use the command of their release'));
  }
  return findings;
}

function judgeKind(kind: string, replicas: Presence[]): Finding[] {
  if (replicas.length === 0)
    return [
      problem(
        `no ${kind} answers on NATS`,
        `start "freshet ${kind}" or "freshet all"; if one runs, check its log and its FRESHET_NATS_URL`,
      ),
    ];
  const findings = replicas.flatMap(({ host, pid, failing }) =>
    failing.map((check) =>
      problem(
        `the ${kind} on ${host} (pid ${pid}) fails its check "${check}"`,
        REMEDIES[check] ?? 'see its log',
      ),
    ),
  );
  if (findings.length > 0) return findings;
  return [
    ok(
      replicas.length === 1
        ? `1 ${kind} answers, and is ready`
        : `${replicas.length} ${kind}s answer, and are ready`,
    ),
  ];
}

/** Finds the replicas that cannot answer a ping: those that do not start, or do not reach NATS. */
export function judgeWorkloads(workloads: Workload[]): Finding[] {
  const deployed = workloads.flatMap(servicesOf);
  const missing = CORE_SERVICES.filter((kind) => !deployed.includes(kind));
  return [
    ...workloads.map(judgeWorkload),
    ...missing.map((kind) =>
      warning(
        `no Deployment or pod is labelled as a ${kind}`,
        'deploy one, unless it runs outside the cluster',
      ),
    ),
  ];
}

export function judgeNoWorkloads(present: Presence[]): Finding {
  if (present.length > 0) return ok("none has Freshet's labels, and the services that answer run without");
  return unknown(
    'no Deployment or pod has the label app.kubernetes.io/name=freshet',
    "install Freshet, or check the kubeconfig's context and -n",
  );
}

function judgeWorkload(workload: Workload): Finding {
  const { type, namespace, name, wanted, ready } = workload;
  const title = titleOf(workload);
  const kubectl = (verb: string): string => `kubectl -n ${namespace} ${verb} ${type}/${name}`;
  if (wanted === 0)
    return warning(`${title} is scaled to 0`, `if you need it: ${kubectl('scale')} --replicas=1`);
  const message = `${title} has ${ready} of ${wanted} ready`;
  if (ready >= wanted) return ok(message);
  const volumes = `; if kubectl -n ${namespace} get pvc shows a Pending claim, set a default StorageClass or storage.className`;
  const remedy = `see ${kubectl('describe')}, and ${kubectl('logs')}${type === 'statefulset' ? volumes : ''}`;
  return (ready === 0 ? problem : warning)(message, remedy);
}
