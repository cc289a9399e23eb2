import {
  compareVersions,
  groupKindName,
  type RequeueRule,
  SECOND,
  type SecretFacts,
  type TypedName,
} from '@freshet/api';
import { discover, type KubeClient } from '@freshet/kube';
import type { Logger } from '@freshet/runtime';
import { MultiIndex } from '../multi-index.ts';
import { type RuleListener, RuleWatch } from './rule-watch.ts';
import type { RuleObject } from './rule-object.ts';

export interface RulesListener extends RuleListener {
  /** A Secret that this object controls has changed. */
  onControlledSecret(owner: string): void;
  /** Something was learnt that may concern any object. */
  onScope(): void;
}

/** The RequeueRules, their objects, and the Secrets that those depend on. */
export class Rules {
  listener: RulesListener | undefined;
  readonly #watches = new Map<string, RuleWatch>();
  readonly #secretsByController = new MultiIndex<SecretFacts>(({ controller }) =>
    controller ? [controller.key] : [],
  );
  /** Whether a kind is namespaced. Undefined while that is being looked up, or for a while after it could not be. */
  readonly #scopes = new Map<string, boolean | undefined>();

  constructor(
    private readonly kube: KubeClient,
    private readonly log: Logger,
  ) {}

  get watches(): RuleWatch[] {
    return [...this.#watches.values()];
  }

  onRule(name: string, now: RequeueRule | undefined): void {
    const watch = this.#watches.get(name);
    const before = watch?.rule.metadata;
    if (watch && now && now.metadata.uid === before?.uid && now.metadata.generation === before.generation) {
      watch.rule = now;
      return;
    }
    watch?.stop();
    this.#watches.delete(name);
    if (!now) return;
    const forward: RuleListener = {
      onObject: (source, object) => this.listener?.onObject(source, object),
      onReason: (source) => this.listener?.onReason(source),
    };
    this.#watches.set(name, new RuleWatch(now, this.kube, this.log, forward));
  }

  onSecret(now: SecretFacts | undefined, before: SecretFacts | undefined): void {
    this.#secretsByController.replace(before, now);
    if (now?.controller) this.listener?.onControlledSecret(now.controller.key);
  }

  /**
   * The newest version among the Secrets that an object depends on. It leaves out those that waking the object
   * could change in turn, its own above all: some controllers sign a new token at each reconcile.
   */
  newestSecretOf(object: RuleObject): string | undefined {
    const secrets = object.references.flatMap((reference) => this.#secretsOf(object, reference));
    const downstream = secrets.length > 0 ? this.#wokenInTurn(object) : undefined;
    const versions = secrets
      .filter(({ controller }) => !downstream?.has(controller?.uid ?? ''))
      .map(({ resourceVersion }) => resourceVersion);
    return versions.toSorted(compareVersions).at(-1);
  }

  #secretsOf(referrer: RuleObject, reference: TypedName): SecretFacts[] {
    const secrets = this.#secretsByController.find(groupKindName(reference));
    const isNamespaced = secrets.length > 0 ? this.#isNamespaced(reference) : undefined;
    if (isNamespaced === undefined) return [];
    // A namespaced object can control Secrets only in its own namespace, and a cluster-scoped one in any.
    const namespace = reference.namespace || referrer.namespace;
    return secrets.filter(({ controller }) => !isNamespaced || controller?.namespace === namespace);
  }

  /** The UIDs of the object and of all whose references lead to it. */
  #wokenInTurn(start: RuleObject): Set<string> {
    const reached = new Map([[start.uid, start]]);
    for (const owner of reached.values()) {
      const key = groupKindName(owner);
      for (const object of this.watches.flatMap((watch) => watch.referringTo(key))) {
        const namespaces = object.references
          .filter((reference) => groupKindName(reference) === key)
          .map(({ namespace }) => namespace || object.namespace);
        if (!owner.namespace || namespaces.includes(owner.namespace)) reached.set(object.uid, object);
      }
    }
    return new Set(reached.keys());
  }

  #isNamespaced({ apiVersion, kind }: TypedName): boolean | undefined {
    const key = `${apiVersion}/${kind}`;
    if (!this.#scopes.has(key)) {
      this.#scopes.set(key, undefined);
      void discover(this.kube, { apiVersion, kind })
        .catch((error: unknown) => this.log.warn({ error, apiVersion }, 'cannot look up a kind'))
        .then((served) => {
          if (!served) return void setTimeout(() => this.#scopes.delete(key), 10 * SECOND).unref();
          this.#scopes.set(key, served.namespaced);
          return this.listener?.onScope();
        });
    }
    return this.#scopes.get(key);
  }
}
