import {
  groupKindName,
  isLooping,
  keyOf,
  type KubeObject,
  type RequeueRule,
  type RequeueTarget,
  type RuleReason,
  SECOND,
} from '@freshet/api';
import { discover, hasCode, type KubeClient, ScopedInformer, type ServedKind } from '@freshet/kube';
import { type Logger, sleep } from '@freshet/runtime';
import { listBySelector, type Match } from '../matcher.ts';
import { MultiIndex } from '../multi-index.ts';
import { type RuleObject, ruleObjectOf } from './rule-object.ts';

const LOOK_FOR_KIND_EVERY_MS = 2 * SECOND;

export interface RuleListener {
  onObject(watch: RuleWatch, object: RuleObject): void;
  onReason(watch: RuleWatch): void;
}

/** The objects of one rule, for one generation of its spec. */
export class RuleWatch {
  readonly #byId = new MultiIndex<RuleObject>(({ ids }) => ids);
  readonly #byReference = new MultiIndex<RuleObject>(({ references }) => references.map(groupKindName));
  readonly #stopping = new AbortController();
  #served: { kind: ServedKind; informer: ScopedInformer<KubeObject, RuleObject> } | undefined;
  #reason: RuleReason | undefined;

  constructor(
    public rule: RequeueRule,
    private readonly kube: KubeClient,
    private readonly log: Logger,
    private readonly listener: RuleListener,
  ) {
    void this.#run();
  }

  /** Undefined until it is known whether the kind can be watched. */
  get reason(): RuleReason | undefined {
    return this.#reason;
  }

  stop(): void {
    this.#stopping.abort();
  }

  all(): RuleObject[] {
    return [...(this.#served?.informer.values() ?? [])];
  }

  looping(): RuleObject[] {
    const now = Date.now();
    return this.all().filter(({ mark }) => isLooping(mark, now));
  }

  get(object: { namespace?: string; name: string }): RuleObject | undefined {
    return this.#served?.informer.get(keyOf(object));
  }

  referringTo(owner: string): RuleObject[] {
    return this.#byReference.find(owner);
  }

  async match(target: RequeueTarget): Promise<Match[]> {
    const { kind, namespace, name, id, selector } = target;
    if (target.backend || target.clusterBackend) return [];
    if (kind && kind.toLowerCase() !== this.rule.spec.resource.kind.toLowerCase()) return [];
    // After a restart, requests may be waiting before the first list is in.
    while (!this.#reason) {
      if (this.#stopping.signal.aborted) throw new Error('a rule changed while a request was being matched');
      await sleep(50);
    }
    if (!this.#served || this.#reason !== 'Watching' || (namespace && !this.#served.kind.namespaced))
      return [];

    if (selector !== undefined) return listBySelector(this.kube, this.#served.kind, namespace, selector);
    const found = name === undefined ? this.#byId.find(id ?? '') : [this.get({ namespace, name })];
    return found.flatMap((object) =>
      object && (!namespace || object.namespace === namespace)
        ? { ...object, namespace: object.namespace ?? '' }
        : [],
    );
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        const kind = await discover(this.kube, this.rule.spec.resource);
        if (kind) return await this.#watch(kind, signal);
        this.#setReason('KindNotFound');
      } catch (error) {
        this.log.warn({ error, rule: this.rule.metadata.name }, "cannot look up a rule's kind");
        this.#setReason('Unavailable');
      }
      await sleep(LOOK_FOR_KIND_EVERY_MS, signal);
    }
  }

  #watch(kind: ServedKind, signal: AbortSignal): Promise<void> {
    const { idFields = [], secretsOf = [] } = this.rule.spec;
    const informer: ScopedInformer<KubeObject, RuleObject> = new ScopedInformer(this.kube, this.log, {
      resource: kind,
      metadataOnly: [...idFields, ...secretsOf].every((path) => /^\.?metadata\./.test(path)),
      keep: (object) => ruleObjectOf(this.rule, object),
      onChange: (_key, now, before) => {
        for (const index of [this.#byId, this.#byReference]) index.replace(before, now);
        if (now) this.listener.onObject(this, now);
      },
      onWatching: () => this.#setReason('Watching'),
      onFailure: (error) => {
        if (hasCode(error, 403, 405)) this.#setReason('Forbidden');
        else if (hasCode(error, 404)) this.#setReason('KindNotFound');
        else if (!informer.listed) this.#setReason('Unavailable');
      },
    });
    this.#served = { kind, informer };
    return informer.run(signal);
  }

  #setReason(reason: RuleReason): void {
    if (reason === this.#reason) return;
    this.#reason = reason;
    this.listener.onReason(this);
  }
}
