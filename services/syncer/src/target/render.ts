import { ANNOTATIONS, earliest, isMerging, type SecretSync, SyncFailure } from '@freshet/api';
import { statedExpiry } from '@freshet/expiry';
import type { Data } from '../sources/extract.ts';
import type { Contribution } from '../sources/read.ts';
import { stampName } from './ownership.ts';
import { sealOf } from './seal.ts';
import { checkType, missingKeys } from './secret-types.ts';
import type { Shaper } from './templates.ts';

const MAX_SECRET_BYTES = 1024 * 1024;

/** What the target is to hold. */
export interface Content {
  /** Undefined where a merge takes the Secret's as it is. */
  type: string | undefined;
  data: Data;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  expiresAt: number | undefined;
  /** The same, leaving issued values aside. */
  otherExpiry: number | undefined;
  warnings: string[];
}

export function render(
  sync: SecretSync,
  sources: readonly Contribution[],
  expiries: readonly (number | undefined)[],
  shape: Shaper,
): Content {
  const { target = {} } = sync.spec;
  const data = shape(new Map(sources.flatMap((contribution) => [...contribution.data])));
  checkSize(data);
  let { type } = target;
  if (!isMerging(sync)) checkType((type ??= inheritedType(sources, data) ?? 'Opaque'), data);

  const { [ANNOTATIONS.expiresAt]: _declared, ...annotations } = target.annotations ?? {};
  const declared = statedExpiry('spec.target', target.annotations);
  const copied = sources.filter(({ source }) => source.secret);
  const mixesSources = copied.length > 0 && copied.length < sources.length;
  // Secrets have no generation, so nothing else tells a change of their values from an edit of their labels.
  if (mixesSources)
    annotations[stampName(sync, ANNOTATIONS.sourcesSeal)] = sealOf(data, copied, sync.metadata.uid);
  return {
    type,
    data,
    labels: target.labels ?? {},
    annotations,
    expiresAt: earliest([declared.expiresAt, ...expiries]),
    otherExpiry: earliest([
      declared.expiresAt,
      ...expiries.filter((_expiry, index) => !sources[index]?.issued),
    ]),
    warnings: [...new Set([declared, ...sources].flatMap(({ warning }) => warning ?? []))],
  };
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
