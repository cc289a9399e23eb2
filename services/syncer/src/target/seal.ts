import { createHmac } from 'node:crypto';
import type { SecretSync } from '@freshet/api';
import type { Data } from '../sources/extract.ts';
import type { Contribution } from '../sources/read.ts';

/**
 * Changes when what the Secret sources give does. Secrets have no generation, so nothing else tells a change
 * of their values from an edit of their labels. The seal stays on the target, and is keyed with the target's
 * data: only someone who knows all of that can test a guess against it.
 */
export function sealOf(sync: SecretSync, copied: readonly Contribution[], written: Data): string {
  const hmac = createHmac('sha256', serialized(written)).update(sync.metadata.uid);
  for (const { data, expiresAt } of copied) hmac.update(`${serialized(data)}${expiresAt}`);
  return hmac.digest('base64url');
}

function serialized(data: Data): string {
  return JSON.stringify([...data.keys()].toSorted().map((key) => [key, data.get(key)?.toString('base64')]));
}
