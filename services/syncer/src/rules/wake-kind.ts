import { createHash } from 'node:crypto';
import {
  compareVersions,
  formatTime,
  type KubeObject,
  MINUTE,
  nextWakeMark,
  type ObjectRef,
  type RequeueRule,
  wakeDelay,
  wakeMarkOf,
} from '@freshet/api';
import type { Delivery, Wake } from '@freshet/bus';
import type { Idle, Kind, Report } from '@freshet/engine';
import {
  clusterVersion,
  discover,
  hasCode,
  type KubeClient,
  REQUEUE_RULES,
  type ServedKind,
} from '@freshet/kube';
import { type Job, PRIORITY } from '@freshet/queue';
import { Counter, type Registry } from '@freshet/runtime';

interface WakeWork {
  wake: Wake;
  delivery: Delivery;
}

type RuleWork = WakeWork & { rule: RequeueRule };

interface Target {
  kind: ServedKind;
  object: KubeObject;
}

/** `refusal` is the API server's code, if it would not show the object. Undefined if the rule is gone. */
type Loaded = (RuleWork & { target?: Target; refusal?: number }) | undefined;

type Action = RuleWork &
  ({ action: 'wake'; target: Target } | { action: 'skip' } | { action: 'fail'; refusal: number });

/** Wakes other controllers' objects. A token follows from its cause, so doing it twice changes nothing. */
export class WakeKind implements Kind<WakeWork, Loaded, Action> {
  readonly #served = new Map<string, ServedKind>();
  readonly #wakes: Counter<'result'>;

  constructor(
    private readonly kube: KubeClient,
    registry: Registry,
  ) {
    this.#wakes = new Counter({
      name: 'freshet_wakes_total',
      help: 'Wake-ups for RequeueRules, by result: woken, skipped or failed.',
      labelNames: ['result'],
      registers: [registry],
    });
  }

  jobOf({ wake: { namespace = '', secretVersion }, delivery: { subject, time } }: WakeWork): Job {
    const priority = secretVersion ? PRIORITY.high : PRIORITY.normal;
    return { id: subject, namespace, priority, since: time, maxBackoffMs: MINUTE };
  }

  // No namespace has an underscore, so this is never the lock of a SecretSync.
  lockOf({ wake: { rule, uid } }: WakeWork): ObjectRef {
    return { namespace: 'rule_object', name: createHash('sha256').update(`${rule}/${uid}`).digest('hex') };
  }

  async load(work: WakeWork): Promise<Loaded> {
    const rule = await this.kube.get(REQUEUE_RULES, { name: work.wake.rule });
    if (!rule) return undefined;
    return this.#find(rule, work.wake).then(
      (target) => ({ ...work, rule, target }),
      (error: unknown) => ({ ...work, rule, refusal: refusalIn(error) }),
    );
  }

  decide(loaded: Loaded, now: number): Action | Idle {
    if (!loaded) return { action: 'nothing' };
    const { wake, target, refusal } = loaded;
    const { secretVersion, notBefore = 0 } = wake;
    if (notBefore > now) return { action: 'wait', ms: notBefore - now };
    if (refusal) return { ...loaded, action: 'fail', refusal };
    if (!target) return secretVersion ? { action: 'nothing' } : { ...loaded, action: 'skip' };
    if (secretVersion) {
      const mark = wakeMarkOf(wake.rule, target.object.metadata);
      if (compareVersions(secretVersion, mark.secretVersion) <= 0) return { action: 'nothing' };
      if (wakeDelay(mark, now) > 0) return { action: 'wait', ms: wakeDelay(mark, now) };
    }
    return { ...loaded, action: 'wake', target };
  }

  async act(action: Action): Promise<Report> {
    if (action.action === 'skip') return this.#report(action, 'skipped', 'Deleted', 'It no longer exists');
    if (action.action === 'fail') return this.#refused(action, action.refusal);

    const { wake, rule, delivery, target } = action;
    const annotations = {
      [rule.spec.annotation]: `${formatTime(delivery.time)}-${delivery.seq}`,
      ...(wake.secretVersion &&
        nextWakeMark(wake.rule, target.object.metadata, wake.secretVersion, Date.now())),
    };
    return this.kube.patch(target.kind, wake, { metadata: { uid: wake.uid, annotations } }).then(
      () => this.#report(action, 'woken', 'Woken', `RequeueRule ${wake.rule} set ${rule.spec.annotation}`),
      (error: unknown) => this.#refused(action, refusalIn(error)),
    );
  }

  async #find({ spec: { resource } }: RequeueRule, wake: Wake): Promise<Target | undefined> {
    const key = `${resource.apiVersion}/${resource.kind}`;
    const kind = this.#served.get(key) ?? (await discover(this.kube, resource));
    if (!kind) return undefined;
    this.#served.set(key, kind);
    const object = await this.kube.get(kind, wake);
    if (object?.metadata.uid !== wake.uid) return undefined;
    // A version that is yet to come, once marked on the object, would hide every change until then.
    const isForged =
      wake.secretVersion && compareVersions(wake.secretVersion, await clusterVersion(this.kube)) > 0;
    return isForged ? undefined : { kind, object };
  }

  #refused(work: RuleWork, code: number): Report {
    const remedy = `check RequeueRule ${work.wake.rule}, and the cluster's admission policies`;
    const message = `The API server refused the annotation (HTTP ${code}); ${remedy}`;
    return { ...this.#report(work, 'failed', 'Forbidden', message), result: 'retry' };
  }

  #report(work: RuleWork, what: 'woken' | 'skipped' | 'failed', reason: string, message: string): Report {
    const { namespace = '', name, secretVersion, requests } = work.wake;
    const cause = secretVersion
      ? ({ trigger: 'source' } as const)
      : ({ trigger: 'request', served: work.delivery.seq, requests } as const);
    this.#wakes.inc({ result: what });
    const data = { kind: work.rule.spec.resource.kind, namespace, name, ...cause, reason, message };
    return { notices: [{ event: { what, data } }] };
  }
}

function refusalIn(error: unknown): number {
  if (hasCode(error, 400, 403, 409, 422)) return error.code;
  throw error;
}
