import type { Spellings } from '../definition.ts';
import type { VaultSettings } from './schema.ts';

/**
 * The text does not say where a mount ends, so a `data` segment after the first may be the one that KV version 2
 * lets a key leave out.
 */
export const spellings: Spellings<VaultSettings> = {
  ofKey: (key) => [key.replace(/^\/+|\/+$/g, '').replace('/data/', '/')],
  ofPrefix(keyPrefix) {
    const segments = keyPrefix.split('/').filter(Boolean);
    const data = segments.indexOf('data', 1);
    return data < 0 || keyPrefix.startsWith('/') ? [] : [segments.toSpliced(data, 1).join('/')];
  },
};
