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
import {
  discover,
  hasCode,
  type KubeClient,
  KubeError,
  ScopedInformer,
  type ServedKind,
} from '@freshet/kube';
import { backoff, type Logger, sleep } from '@freshet/runtime';
import { listBySelector, type Match } from '../list-by-selector.ts';
import { MultiIndex } from '../multi-index.ts';
import { type RuleObject, ruleObjectOf } from './rule-object.ts';

const MAX_DISCOVERY_PAUSE_MS = 15 * SECOND;
const FIRST_LIST_TIMEOUT_MS = 4 * SECOND;
/** A watch that has expired fails once, and an API server that restarts a few times. */
const REFUSALS_UNTIL_UNAVAILABLE = 5;

export interface RuleMatches {
  matches: Match[];
  /** False if there may be others, which the API server does not show at the moment. */
  isComplete: boolean;
}

const NO_MATCHES: RuleMatches = { matches: [], isComplete: true };

export interface RuleListener {
  onObject(watch: RuleWatch, object: RuleObject): void;
  onReason(watch: RuleWatch): void;
}

/** The objects of one rule, for one generation of its spec. */
export class RuleWatch {
  readonly #byId = new MultiIndex<RuleObject>(({ ids }) => ids);
  readonly #byReference = new MultiIndex<RuleObject>(({ references }) => references.map(groupKindName));
  readonly #stopping = new AbortController();
  readonly #firstListDueAt = performance.now() + FIRST_LIST_TIMEOUT_MS;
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

  /** Whether an object that is not in the cache can be taken not to exist. Without a namespace, in any. */
  isCurrentIn(namespace = ''): boolean {
    return this.#reason === 'KindNotFound' || this.#served?.informer.watches(namespace) === true;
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

  /** Throws if the API server refuses a selector. */
  async match(target: RequeueTarget): Promise<RuleMatches> {
    const { kind, namespace, name, id, selector } = target;
    if (target.backend || target.clusterBackend) return NO_MATCHES;
    if (kind && kind.toLowerCase() !== this.rule.spec.resource.kind.toLowerCase()) return NO_MATCHES;
    // After a restart, requests may be waiting before the first list is in.
    while (!this.#reason && performance.now() < this.#firstListDueAt) await sleep(50);
    const served = this.#served?.kind;
    if (this.#reason === 'KindNotFound' || (namespace && served?.namespaced === false)) return NO_MATCHES;
    // Where each namespace has its own watch, one that is refused does not hold up the others.
    const isUsable = this.#reason === 'Watching' || (served?.namespaced && this.kube.scope.isLimited);
    if (!served || !isUsable) return { matches: [], isComplete: false };

    if (selector !== undefined) {
      // Each namespace is asked by name, so that a refusal in one is not taken for an empty list.
      const parts = namespace ? [namespace] : this.kube.scope.partsOf(served);
      const matches: Match[][] = [];
      for (const part of parts.filter((each) => this.isCurrentIn(each) || this.#reason === 'Watching'))
        matches.push(await listBySelector(this.kube, served, part, selector));
      return { matches: matches.flat(), isComplete: matches.length === parts.length };
    }
    const found = name === undefined ? this.#byId.find(id ?? '') : [this.get({ namespace, name })];
    const matches = found.flatMap((object) =>
      object && (!namespace || object.namespace === namespace)
        ? { ...object, namespace: object.namespace ?? '' }
        : [],
    );
    return { matches, isComplete: this.isCurrentIn(namespace) };
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let attempts = 1; !signal.aborted; attempts++) {
      try {
        const kind = await discover(this.kube, this.rule.spec.resource);
        if (kind) return await this.#watch(kind, signal);
        this.#setReason('KindNotFound');
      } catch (error) {
        this.log.warn({ error, rule: this.rule.metadata.name }, "cannot look up a rule's kind");
        this.#setReason('Unavailable');
      }
      await sleep(backoff(attempts, SECOND, MAX_DISCOVERY_PAUSE_MS), signal);
    }
  }

  #watch(kind: ServedKind, signal: AbortSignal): Promise<void> {
    const { idFields = [], secretsOf = [] } = this.rule.spec;
    let refusals = 0;
    const informer: ScopedInformer<KubeObject, RuleObject> = new ScopedInformer(this.kube, this.log, {
      resource: kind,
      metadataOnly: [...idFields, ...secretsOf].every((path) => /^\.?metadata\./.test(path)),
      keep: (object) => ruleObjectOf(this.rule, object),
      onChange: (_key, now, before) => {
        for (const index of [this.#byId, this.#byReference]) index.replace(before, now);
        if (now) this.listener.onObject(this, now);
      },
      onWatching: () => {
        refusals = 0;
        this.#setReason('Watching');
      },
      onFailure: (error) => {
        if (error instanceof KubeError) refusals++;
        if (hasCode(error, 403, 405)) this.#setReason('Forbidden');
        else if (hasCode(error, 404)) this.#setReason('KindNotFound');
        else if (!informer.listed || refusals >= REFUSALS_UNTIL_UNAVAILABLE) this.#setReason('Unavailable');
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
