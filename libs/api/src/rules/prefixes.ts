/** A requeue's `id` finds an object when `prefixesAbove` the one and `prefixesOf` the other have a member in common. */
import type { SecretSync } from '../resources/secret-sync.ts';

const ARN_UP_TO_NAME = /^arn:(?:[^:]*:){4}(?:secret:|parameter(?=\/))/;

/**
 * Judged from the spec alone, so that it holds before the first read. The spec does not say where a Vault mount
 * ends, so a `data` segment after the first may be the one that KV version 2 lets a key leave out.
 */
export function prefixesOf({ spec }: Pick<SecretSync, 'spec'>): string[] {
  return spec.sources.flatMap(({ keyPrefix }) => {
    if (keyPrefix === undefined) return [];
    const segments = segmentsOf(keyPrefix);
    const data = segments.indexOf('data', 1);
    const spellings =
      data < 0 || keyPrefix.startsWith('/') ? [segments] : [segments, segments.toSpliced(data, 1)];
    return spellings.map((spelling) => spelling.join('/'));
  });
}

/** The root counts only for an id that begins there, or a prefix of `/` would match every id of every backend. */
export function prefixesAbove(id: string): string[] {
  const name = id.replace(ARN_UP_TO_NAME, '');
  const segments = segmentsOf(name);
  const folders = segments.map((_segment, depth) => segments.slice(0, depth).join('/'));
  return name.startsWith('/') ? folders : folders.slice(1);
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}
