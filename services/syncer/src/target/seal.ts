import { createHmac } from 'node:crypto';
import type { Data } from '@freshet/content';
import type { Contribution } from '../sources/read.ts';

/**
 * Changes when what the values were made from does. The seal stays on the target, and is keyed with the target's
 * data: only someone who knows all of that can test a guess against it.
 */
export function sealOf(
  written: Data,
  madeFrom: readonly Pick<Contribution, 'data' | 'expiresAt'>[],
  salt = '',
): string {
  const hmac = createHmac('sha256', serialized(written)).update(salt);
  for (const { data, expiresAt } of madeFrom) hmac.update(`${serialized(data)}${expiresAt}`);
  return hmac.digest('base64url');
}

function serialized(data: Data): string {
  return JSON.stringify([...data.keys()].toSorted().map((key) => [key, data.get(key)?.toString('base64')]));
}
