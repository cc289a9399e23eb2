import {
  HOUR,
  isFailing,
  isMerging,
  keyOf,
  mayKeepValues,
  type SecretSync,
  sourceSecretsOf,
  targetOf,
} from '@freshet/api';
import { ABSENT, type AskVersion } from '@freshet/bus';
import { resourceOf } from '@freshet/kube';
import { Recent } from '@freshet/runtime';
import { LastWrite } from './last-write.ts';
import type { Content } from './render.ts';
import type { Written } from './write.ts';

/**
 * Spares two kinds of sync the read of their target, where the watcher's cache of metadata says what it would give.
 * That cache may be stale, and each case has its own way of finding out.
 */
export class KnownTargets {
  /** By the SecretSync's UID. */
  readonly #known = new Recent<{ lastWrite?: LastWrite }>(2 * HOUR);

  constructor(private readonly askWatcher: AskVersion) {}

  remember(sync: SecretSync, content: Content | undefined, written: Written): void {
    const lastWrite = content && !needsTargetData(sync) ? new LastWrite(sync, content, written) : undefined;
    this.#known.set(sync.metadata.uid, { lastWrite });
  }

  /** After this the object's syncs read their target, until a write is remembered. */
  forget({ metadata }: SecretSync): void {
    this.#known.set(metadata.uid, {});
  }

  /**
   * A poll asks this. If its content is new, it reads the target after all. If not, it writes nothing, and the watcher
   * reports any drift once its watch has been replaced.
   */
  async ifUntouched(sync: SecretSync): Promise<LastWrite | undefined> {
    // The sync that failed may have seen more of the target than the watcher has.
    if (isFailing(sync.status)) return undefined;
    const { lastWrite } = this.#known.get(sync.metadata.uid) ?? {};
    const facts = lastWrite?.isInStatusOf(sync) ? lastWrite.repeated.facts : undefined;
    if (!facts) return undefined;
    const version = await this.#versionOfTarget(sync, facts.resourceVersion);
    return version === facts.resourceVersion ? lastWrite : undefined;
  }

  /**
   * Only the first try at a new object can get true. The cache must be as new as the object, so that it knows of each
   * target that was there before. One that has appeared since makes the write fail, as it would after a read.
   */
  async isAbsent(sync: SecretSync): Promise<boolean> {
    const { uid, resourceVersion } = sync.metadata;
    if (this.#known.get(uid) || isMerging(sync) || needsTargetData(sync)) return false;
    this.forget(sync);
    return (await this.#versionOfTarget(sync, resourceVersion)) === ABSENT;
  }

  #versionOfTarget(sync: SecretSync, since: string): Promise<string | undefined> {
    const target = targetOf(sync);
    return this.askWatcher({ plural: resourceOf(target).plural, key: keyOf(target), since });
  }
}

/** A generated value may come from the target, and the target's seal tells whether a source Secret has changed. */
function needsTargetData(sync: SecretSync): boolean {
  return mayKeepValues(sync) || sourceSecretsOf(sync).length > 0;
}
