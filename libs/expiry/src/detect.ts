import { setImmediate } from 'node:timers/promises';
import { earliest, LATEST_TIME } from '@freshet/api';
import { leafExpiry, privateKeysIn } from './certificates.ts';
import { tokenExpiry } from './tokens.ts';

const MAX_KUBECONFIG_LENGTH = 256 * 1024;
/** The YAML parser's time goes into punctuation, of which a real kubeconfig has little. */
const MAX_KUBECONFIG_PUNCTUATION = 4000;
const MAX_KUBECONFIGS = 16;

/** The earliest expiry that the values themselves show. It never fails, and never dials anything. */
export async function detectExpiry(data: ReadonlyMap<string, Buffer>): Promise<number | undefined> {
  const texts = [...data].map(([name, bytes]) => ({ name, text: bytes.toString() }));
  const privateKeys = privateKeysIn(texts.map(({ text }) => text));
  const kubeconfigs = texts.filter(({ text }) => mayBeKubeconfig(text));
  const expiries = texts
    .filter((entry) => !kubeconfigs.includes(entry))
    .map(({ name, text }) => attempt(() => tokenExpiry(text) ?? leafExpiry(name, text, privateKeys)));
  for (const { text } of kubeconfigs.slice(0, MAX_KUBECONFIGS)) {
    const { kubeconfigExpiry } = await import('./kubeconfig.ts');
    expiries.push(attempt(() => kubeconfigExpiry(text)));
    // Other objects' syncs get their turn.
    await setImmediate();
  }
  const expiry = earliest(expiries);
  return expiry === undefined ? undefined : Math.min(Math.max(expiry, 0), LATEST_TIME);
}

function attempt(detect: () => number | undefined): number | undefined {
  try {
    return detect();
  } catch {
    return undefined;
  }
}

function mayBeKubeconfig(text: string): boolean {
  if (text.length > MAX_KUBECONFIG_LENGTH || !/\busers"?\s*:/.test(text) || !/\buser"?\s*:/.test(text))
    return false;
  return text.replace(/[\w+/=. ]+/g, '').length <= MAX_KUBECONFIG_PUNCTUATION;
}
