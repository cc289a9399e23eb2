import { ANNOTATIONS, type SecretSync, SyncFailure } from '@freshet/api';
import type { Data } from '../sources/extract.ts';
import type { Contribution } from '../sources/read.ts';
import { sealOf } from './seal.ts';
import { checkType, missingKeys } from './secret-types.ts';

const MAX_SECRET_BYTES = 1024 * 1024;

/** What the target is to hold. */
export interface Content {
  type: string;
  data: Data;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

export function render(sync: SecretSync, sources: readonly Contribution[]): Content {
  const { target = {} } = sync.spec;
  const data = new Map(sources.flatMap((contribution) => [...contribution.data]));
  const type = target.type ?? inheritedType(sources, data) ?? 'Opaque';
  checkType(type, data);
  checkSize(data);

  const copied = sources.filter(({ source }) => source.secret);
  const mixesSources = copied.length > 0 && copied.length < sources.length;
  const annotations = { ...target.annotations };
  if (mixesSources) annotations[ANNOTATIONS.sourcesSeal] = sealOf(sync, copied, data);
  return { type, data, labels: target.labels ?? {}, annotations };
}

// Selecting only ca.crt of a TLS Secret gives something that can no longer have that type.
function inheritedType(sources: readonly Contribution[], data: Data): string | undefined {
  const type = sources.length === 1 ? sources[0]?.type : undefined;
  return type && missingKeys(type, data).length === 0 ? type : undefined;
}

function checkSize(data: Data): void {
  const size = [...data.values()].reduce((sum, bytes) => sum + bytes.length, 0);
  if (size > MAX_SECRET_BYTES) {
    throw new SyncFailure(
      'TooLarge',
      'The values are over the 1 MiB that a Secret can hold; select fewer, or split them up',
    );
  }
}
