import { hash } from 'node:crypto';
import { lastWriteTo, type Secret, type SecretSync } from '@freshet/api';
import { type Manifest, manifestOf, ownedPartOf } from './manifest.ts';
import type { Content } from './render.ts';
import type { Written } from './write.ts';

/** What this syncer last left in a target. The digest stands for the values, and never leaves the process. */
export class LastWrite {
  readonly #generation: number | undefined;
  readonly #type: string | undefined;
  readonly #digest: string;
  /** The result of a sync that finds the same content again. */
  readonly repeated: Written;

  constructor(sync: SecretSync, content: Content, written: Written) {
    this.repeated = { ...written, changedKeys: undefined, replacesData: false };
    this.#generation = sync.metadata.generation;
    this.#type = content.type;
    this.#digest = this.#digestOf(sync, content);
  }

  /** False if another syncer has written since, or the status of this write was lost. */
  isInStatusOf(sync: SecretSync): boolean {
    return (
      sync.metadata.generation === this.#generation && lastWriteTo(sync)?.revision === this.repeated.revision
    );
  }

  wrote(sync: SecretSync, content: Content): boolean {
    return content.type === this.#type && this.#digestOf(sync, content) === this.#digest;
  }

  /** Whether nobody has touched our part of the target since. */
  isIntactIn(sync: SecretSync, target: Secret): boolean {
    const { uid, resourceVersion } = target.metadata;
    if (resourceVersion === this.repeated.facts?.resourceVersion) return true;
    const part = ownedPartOf(sync, target);
    return uid === this.repeated.uid && part !== undefined && digestOf(part) === this.#digest;
  }

  #digestOf(sync: SecretSync, content: Content): string {
    return digestOf(manifestOf(sync, undefined, content, this.repeated.revision));
  }
}

function digestOf({ data, metadata: { labels, annotations } }: Manifest): string {
  const entries = [data, labels, annotations].map((texts) =>
    Object.keys(texts)
      .toSorted()
      .map((key) => [key, texts[key]]),
  );
  return hash('sha256', JSON.stringify(entries), 'base64');
}
