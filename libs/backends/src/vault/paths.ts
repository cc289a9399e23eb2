import { checkNoDots } from '@freshet/api';

export interface Mount {
  /** With its trailing slash. */
  path: string;
  engine: 'kv1' | 'kv2' | 'other';
}

/** Vault ignores slashes at either end, and doubled ones. */
export function tidy(key: string): string {
  return key.split('/').filter(Boolean).join('/');
}

export function isUnder(mount: Mount, key: string): boolean {
  return `${tidy(key)}/`.startsWith(mount.path);
}

/** A key as `vault kv get` takes it: in KV v2, without the API's `data/`. */
export function canonicalKey(mount: Mount, key: string): string {
  const path = tidy(key);
  const dataPrefix = `${mount.path}data/`;
  return mount.engine === 'kv2' && path.startsWith(dataPrefix)
    ? mount.path + path.slice(dataPrefix.length)
    : path;
}

export function apiPath(mount: Mount, key: string): string {
  const path = canonicalKey(mount, key);
  return mount.engine === 'kv2' ? `${mount.path}data/${path.slice(mount.path.length)}` : path;
}

/** The key with `data/` put in or left out at each place where its mount might end. */
export function possibleSpellings(key: string): string[] {
  const segments = tidy(key).split('/');
  const variants = segments.map((segment, index) =>
    segment === 'data' ? segments.toSpliced(index, 1) : segments.toSpliced(index, 0, 'data'),
  );
  return [segments, ...variants].map((variant) => variant.join('/'));
}

export function encodePath(path: string): string {
  checkNoDots(path);
  return Buffer.from(path).toString().split('/').map(encodeURIComponent).join('/');
}
