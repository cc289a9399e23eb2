import { isDeepStrictEqual } from 'node:util';
import type { ObjectRef, RequeueRule, RequeueRuleStatus } from '@freshet/api';
import type { Delivery, RuleReport } from '@freshet/bus';
import type { Idle, Kind, Report } from '@freshet/engine';
import { type KubeClient, REQUEUE_RULES } from '@freshet/kube';
import { type Job, PRIORITY } from '@freshet/queue';
import { statusOf, verdictOn } from './rule-status.ts';

interface RuleWork {
  report: RuleReport;
  delivery: Delivery;
}

interface Update {
  action: 'save';
  rule: RequeueRule;
  status: RequeueRuleStatus;
}

/** Writes a rule's conditions, from the watcher's report and from the syncer's own rights. */
export class RuleKind implements Kind<RuleWork, Update | undefined, Update> {
  constructor(private readonly kube: KubeClient) {}

  jobOf({ delivery: { subject, time } }: RuleWork): Job {
    return { id: subject, namespace: '', priority: PRIORITY.high, since: time };
  }

  lockOf({ report }: RuleWork): ObjectRef {
    return { namespace: 'rule_status', name: report.rule };
  }

  async load({ report }: RuleWork): Promise<Update | undefined> {
    const rule = await this.kube.get(REQUEUE_RULES, { name: report.rule });
    if (!rule || rule.metadata.generation !== report.generation) return undefined;
    const verdict = await verdictOn(this.kube, rule, report.reason);
    return { action: 'save', rule, status: statusOf(rule, verdict, report.loops) };
  }

  decide(update: Update | undefined): Update | Idle {
    return update && !isDeepStrictEqual(update.status, update.rule.status) ? update : { action: 'nothing' };
  }

  async act({ rule, status }: Update): Promise<Report> {
    await this.kube.replaceStatus(REQUEUE_RULES, rule, status);
    return {};
  }
}
