import {
  compareVersions,
  formatTime,
  MINUTE,
  nextWakeMark,
  type ObjectEventData,
  type RequeueRule,
  SECOND,
  wakeDelay,
  wakeMarkOf,
} from '@freshet/api';
import type { Bus, Delivery, Disposition, Wake } from '@freshet/bus';
import { discover, hasCode, type KubeClient, REQUEUE_RULES, type ServedKind } from '@freshet/kube';
import { backoff, type Counter } from '@freshet/runtime';
import { clusterVersion } from '../api-server-check.ts';

/** Wakes other controllers' objects. A token follows from its cause, so doing it twice changes nothing. */
export class Waker {
  readonly #kinds = new Map<string, ServedKind>();

  constructor(
    private readonly bus: Bus,
    private readonly kube: KubeClient,
    private readonly wakes: Counter<'result'>,
  ) {}

  async handle(wake: Wake, { seq, time, count }: Delivery): Promise<Disposition> {
    const early = (wake.notBefore ?? 0) - Date.now();
    if (early > 0) return { againInMs: early };
    const rule = await this.kube.get(REQUEUE_RULES, { name: wake.rule });
    if (!rule) return 'done';

    const { namespace = '', name, secretVersion } = wake;
    const cause: Partial<ObjectEventData> = secretVersion
      ? { trigger: 'source' }
      : { trigger: 'request', served: seq };
    const report = (what: 'woken' | 'skipped' | 'failed', reason: string, message: string): Promise<void> => {
      this.wakes.inc({ result: what });
      return this.bus.emit({
        what,
        data: { kind: rule.spec.resource.kind, namespace, name, ...cause, reason, message },
      });
    };
    try {
      const result = await this.#annotate(rule, wake, `${formatTime(time)}-${seq}`);
      if (typeof result === 'object') return result;
      if (result === 'woken')
        await report('woken', 'Woken', `RequeueRule ${wake.rule} set ${rule.spec.annotation}`);
      else if (!secretVersion) await report('skipped', 'Deleted', 'It no longer exists');
      return 'done';
    } catch (error) {
      if (!hasCode(error, 400, 403, 422)) throw error;
      const remedy = `check RequeueRule ${wake.rule}, and the cluster's admission policies`;
      await report(
        'failed',
        'Forbidden',
        `The API server refused the annotation (HTTP ${error.code}); ${remedy}`,
      );
      return { againInMs: backoff(count, SECOND, MINUTE) };
    }
  }

  async #annotate(
    { spec }: RequeueRule,
    wake: Wake,
    token: string,
  ): Promise<'woken' | 'needless' | { againInMs: number }> {
    const kind = await this.#served(spec.resource);
    const object = kind && (await this.kube.get(kind, wake));
    const { secretVersion } = wake;
    if (!kind || object?.metadata.uid !== wake.uid) return 'needless';
    if (secretVersion) {
      const mark = wakeMarkOf(wake.rule, object.metadata);
      if (compareVersions(secretVersion, mark.secretVersion) <= 0) return 'needless';
      const againInMs = wakeDelay(mark, Date.now());
      if (againInMs > 0) return { againInMs };
      if (!(await this.#hasHappened(secretVersion))) return 'needless';
    }
    const annotations = {
      [spec.annotation]: token,
      ...(secretVersion && nextWakeMark(wake.rule, object.metadata, secretVersion, Date.now())),
    };
    await this.kube.patch(kind, wake, { metadata: { uid: wake.uid, annotations } });
    return 'woken';
  }

  // A version that is yet to come, once marked on the object, would hide every change until then.
  async #hasHappened(version: string): Promise<boolean> {
    return compareVersions(version, await clusterVersion(this.kube)) <= 0;
  }

  async #served(resource: RequeueRule['spec']['resource']): Promise<ServedKind | undefined> {
    const key = `${resource.apiVersion}/${resource.kind}`;
    const kind = this.#kinds.get(key) ?? (await discover(this.kube, resource));
    if (kind) this.#kinds.set(key, kind);
    return kind;
  }
}
