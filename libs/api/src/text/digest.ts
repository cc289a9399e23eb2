import { hash } from 'node:crypto';

/** Stands for versions, names and settings where only a change matters. Never give it a value that could be guessed. */
export function abbreviate(parts: readonly unknown[], length = 12): string {
  if (parts.length === 0) return '';
  return hash('sha256', JSON.stringify(parts), 'base64url').slice(0, length);
}
