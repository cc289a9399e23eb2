import { type KubeObject, refOf } from '@freshet/api';
import type { Logger } from '@freshet/runtime';
import type { KubeClient } from './client.ts';
import { hasCode } from './errors.ts';
import { Informer, type InformerOptions } from './informer.ts';

/** A cache of one kind throughout the client's scope: one informer, or one for each namespace. */
export class ScopedInformer<T extends KubeObject, Kept> {
  readonly #byNamespace = new Map<string | undefined, Informer<T, Kept>>();
  readonly #refused = new Set<Informer<T, Kept>>();

  constructor(kube: KubeClient, log: Logger, options: Omit<InformerOptions<T, Kept>, 'namespace'>) {
    for (const namespace of kube.scope.partsOf(options.resource)) {
      const informer: Informer<T, Kept> = new Informer(kube, log, {
        ...options,
        namespace,
        onWatching: () => {
          if (this.watching) options.onWatching?.();
        },
        onFailure: (error) => {
          if (hasCode(error, 403)) this.#refused.add(informer);
          options.onFailure?.(error);
        },
      });
      this.#byNamespace.set(namespace, informer);
    }
  }

  /**
   * A namespace that is deleted takes its Roles along, and must not hold up the others. So one that is refused is not
   * waited for, and `knows` says that nothing is known of it.
   */
  get listed(): boolean {
    const informers = [...this.#byNamespace.values()];
    const isAnyListed = informers.some(({ listed }) => listed);
    return informers.every((informer) => informer.listed || (isAnyListed && this.#refused.has(informer)));
  }

  /** Whether an object that the cache lacks in this namespace is really absent, or outside the scope. */
  knows(namespace: string): boolean {
    return (this.#byNamespace.get(undefined) ?? this.#byNamespace.get(namespace))?.listed ?? true;
  }

  get watching(): boolean {
    return [...this.#byNamespace.values()].every(({ watching }) => watching);
  }

  watches(namespace: string): boolean {
    return (this.#byNamespace.get(undefined) ?? this.#byNamespace.get(namespace))?.watching ?? this.watching;
  }

  get(key: string): Kept | undefined {
    return this.#informerOf(key)?.get(key);
  }

  versionOf(key: string): string | undefined {
    return this.#informerOf(key)?.versionOf(key);
  }

  /** Judges the part of the cache that would hold the key. */
  hasReached(key: string, version: string): boolean {
    return this.#informerOf(key)?.hasReached(version) ?? false;
  }

  *values(): Generator<Kept> {
    for (const informer of this.#byNamespace.values()) yield* informer.values();
  }

  async run(signal: AbortSignal): Promise<void> {
    await Promise.all([...this.#byNamespace.values()].map((informer) => informer.run(signal)));
  }

  #informerOf(key: string): Informer<T, Kept> | undefined {
    return this.#byNamespace.get(undefined) ?? this.#byNamespace.get(refOf(key).namespace);
  }
}
