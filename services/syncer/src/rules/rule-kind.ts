import { isDeepStrictEqual } from 'node:util';
import type { ObjectRef, RequeueRule, RequeueRuleStatus } from '@freshet/api';
import type { Delivery, RuleReport } from '@freshet/bus';
import type { Idle, Kind, Report } from '@freshet/engine';
import { type KubeClient, REQUEUE_RULES } from '@freshet/kube';
import { type Job, PRIORITY } from '@freshet/queue';
import { statusOf, type Verdict, verdictOn } from './rule-status.ts';

interface RuleWork {
  report: RuleReport;
  delivery: Delivery;
}

interface Loaded {
  rule: RequeueRule;
  verdict: Verdict;
  loops: RuleReport['loops'];
}

interface Update {
  action: 'save';
  rule: RequeueRule;
  status: RequeueRuleStatus;
}

/** Writes a rule's conditions, from the watcher's report and from the syncer's own rights. */
export class RuleKind implements Kind<RuleWork, Loaded | undefined, Update> {
  constructor(private readonly kube: KubeClient) {}

  jobOf({ delivery: { subject, time } }: RuleWork): Job {
    return { id: subject, namespace: '', priority: PRIORITY.high, since: time };
  }

  lockOf({ report }: RuleWork): ObjectRef {
    return { namespace: 'rule_status', name: report.rule };
  }

  async load({ report }: RuleWork): Promise<Loaded | undefined> {
    const rule = await this.kube.get(REQUEUE_RULES, { name: report.rule });
    if (!rule || rule.metadata.generation !== report.generation) return undefined;
    return { rule, verdict: await verdictOn(this.kube, rule, report.reason), loops: report.loops };
  }

  decide(loaded: Loaded | undefined, now: number): Update | Idle {
    if (!loaded) return { action: 'nothing' };
    const { rule, verdict, loops } = loaded;
    const status = statusOf(rule, verdict, loops, now);
    return isDeepStrictEqual(status, rule.status) ? { action: 'nothing' } : { action: 'save', rule, status };
  }

  async act({ rule, status }: Update): Promise<Report> {
    return { save: () => this.kube.replaceStatus(REQUEUE_RULES, rule, status).then(() => 'done') };
  }
}
