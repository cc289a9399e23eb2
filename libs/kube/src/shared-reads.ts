import { HOUR, keyOf, type KubeObject, SECOND } from '@freshet/api';
import { Recent } from '@freshet/runtime';
import type { KubeClient } from './client.ts';
import type { Resource } from './resources.ts';

/** So that what is withdrawn while work waits is not used for long. */
const MAX_AGE_MS = SECOND;
const MAX_KEPT_BYTES = 64 * 1024;

export interface Freshness {
  /** By performance.now(). An answer will do if it was asked for at or after this. */
  since: number;
  /** Whether a copy will do if the watcher has cached the same version. That cache may be a moment behind. */
  trustsWatcher?: boolean;
}

interface VersionQuestion {
  plural: string;
  key: string;
}

interface Answer<T> {
  askedAt: number;
  answer: Promise<T | undefined>;
}

type Copy = Answer<KubeObject> & { cachedVersion?: Answer<string> };

export type Get = <T extends KubeObject>(
  resource: Resource<T>,
  object: { namespace?: string; name: string },
) => Promise<T | undefined>;

/** Reads what many reconciles have in common, such as a backend and its credentials, once for all who are waiting. */
export class SharedReads {
  readonly #copies = new Recent<Copy>(HOUR);

  constructor(
    private readonly kube: KubeClient,
    private readonly askWatcher: (about: VersionQuestion) => Promise<string | undefined>,
  ) {}

  asOf({ since, trustsWatcher }: Freshness): Get {
    return async <T extends KubeObject>(
      resource: Resource<T>,
      object: { namespace?: string; name: string },
    ) => {
      const about = { plural: resource.plural, key: keyOf(object) };
      const name = `${about.plural} ${about.key}`;
      const oldest = Math.max(since, performance.now() - MAX_AGE_MS);
      const known = this.#copies.get(name);
      if (known && known.askedAt < oldest && trustsWatcher && (await this.#isCurrent(known, about, oldest)))
        return known.answer as Promise<T>;
      const copy = this.#copies.get(name);
      const { answer } =
        copy && copy.askedAt >= oldest ? copy : this.#read(name, this.kube.get(resource, object));
      return answer as Promise<T | undefined>;
    };
  }

  async #isCurrent(copy: Copy, about: VersionQuestion, oldest: number): Promise<boolean> {
    if (!copy.cachedVersion || copy.cachedVersion.askedAt < oldest)
      copy.cachedVersion = { askedAt: performance.now(), answer: this.askWatcher(about) };
    const [object, version] = await Promise.all([copy.answer, copy.cachedVersion.answer]);
    return version !== undefined && version === object?.metadata.resourceVersion;
  }

  #read(name: string, answer: Promise<KubeObject | undefined>): Copy {
    const copy = this.#copies.set(name, { askedAt: performance.now(), answer });
    const forget = (): void => {
      if (this.#copies.get(name) === copy) this.#copies.delete(name);
    };
    answer.then((object) => JSON.stringify(object ?? '').length > MAX_KEPT_BYTES && forget(), forget);
    return copy;
  }
}
