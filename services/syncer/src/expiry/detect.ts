import { earliest, LATEST_TIME } from '@freshet/api';
import type { Data } from '../sources/extract.ts';
import { leafExpiry, privateKeysIn } from './certificates.ts';
import { tokenExpiry } from './tokens.ts';

const MAX_KUBECONFIG_LENGTH = 256 * 1024;

/** The earliest expiry that the values themselves show. It never fails, and never dials anything. */
export async function detectExpiry(data: Data): Promise<number | undefined> {
  const texts = [...data].map(([name, bytes]) => ({ name, text: bytes.toString() }));
  const privateKeys = privateKeysIn(texts.map(({ text }) => text));
  const expiries = await Promise.all(
    texts.map(async ({ name, text }) => {
      try {
        if (!mayBeKubeconfig(text)) return tokenExpiry(text) ?? leafExpiry(name, text, privateKeys);
        return (await import('./kubeconfig.ts')).kubeconfigExpiry(text);
      } catch {
        return undefined;
      }
    }),
  );
  const expiry = earliest(expiries);
  return expiry === undefined ? undefined : Math.min(Math.max(expiry, 0), LATEST_TIME);
}

function mayBeKubeconfig(text: string): boolean {
  return text.length <= MAX_KUBECONFIG_LENGTH && /\busers"?\s*:/.test(text) && /\buser"?\s*:/.test(text);
}
