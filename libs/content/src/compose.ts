import { isMerging, type SecretSync, SyncFailure } from '@freshet/api';
import type { Data } from './extract.ts';
import { checkType, unmetKeys } from './secret-types.ts';
import type { Shaper } from './templates.ts';

const MAX_SECRET_BYTES = 1024 * 1024;

export interface Composed {
  /** Undefined where a merge takes the Secret's as it is. */
  type: string | undefined;
  data: Data;
}

/** What one source gave. Only a Secret has a type. */
interface Part {
  data: Data;
  type?: string;
}

/** The Secret's type and data, from what each source gave. A later source wins a key. */
export function compose(sync: SecretSync, sources: readonly Part[], shape: Shaper): Composed {
  const data = shape(new Map(sources.flatMap((source) => [...source.data])));
  checkSize(data);
  let type = sync.spec.target?.type;
  if (!isMerging(sync)) checkType((type ??= inheritedType(sources, data) ?? 'Opaque'), data);
  return { type, data };
}

// Selecting only ca.crt of a TLS Secret gives something that can no longer have that type.
function inheritedType(sources: readonly Part[], data: Data): string | undefined {
  const type = sources.length === 1 ? sources[0]?.type : undefined;
  return type && unmetKeys(type, data).length === 0 ? type : undefined;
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
