import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';

/** More than any chain has. A value with more is a trust bundle. */
const MAX_CHAIN_LENGTH = 16;
const MAX_PRIVATE_KEYS = 8;

/** Names under which people keep the certificates that they trust, and not the one that they present. */
const TRUST_NAME =
  /(^|[^a-zA-Z])(ca|CA)(s|[cC]erts?|[bB]undle|[cC]hain|_|[^a-z]|$)|[a-z](CA|Ca)([^a-z]|$)|[rR]oot|ROOT|[tT]rust|TRUST|[aA]uthority/;

function blocksIn(text: string, label: RegExp): string[] {
  return text
    .split('-----BEGIN ')
    .slice(1)
    .filter((block) => label.test(block.slice(0, 40)))
    .map((block) => `-----BEGIN ${block}`);
}

function parsedAll<T>(blocks: readonly string[], parse: (block: string) => T): T[] {
  return blocks.flatMap((block) => {
    try {
      return [parse(block)];
    } catch {
      return [];
    }
  });
}

export function privateKeysIn(texts: readonly string[]): KeyObject[] {
  const blocks = texts.flatMap((text) => blocksIn(text, /^(RSA |EC )?PRIVATE KEY-/));
  return parsedAll(blocks.slice(0, MAX_PRIVATE_KEYS), createPrivateKey);
}

/**
 * The expiry of the certificate that its holder presents, if the text has one. An issuer's, or an old one in
 * a trust bundle, says nothing about when the Secret stops working.
 */
export function leafExpiry(
  name: string,
  text: string,
  privateKeys: readonly KeyObject[],
): number | undefined {
  const blocks = blocksIn(text, /^CERTIFICATE-/);
  if (blocks.length > MAX_CHAIN_LENGTH) return undefined;
  const certificates = parsedAll(blocks, (block) => new X509Certificate(block));
  const leaf =
    certificates.find((certificate) => privateKeys.some((key) => certificate.checkPrivateKey(key))) ??
    (TRUST_NAME.test(name) ? undefined : likelyLeaf(name, certificates));
  return leaf && (Date.parse(leaf.validTo) || undefined);
}

// A self-signed server certificate often claims to be a CA, since that is openssl's default.
function likelyLeaf(name: string, certificates: readonly X509Certificate[]): X509Certificate | undefined {
  const [first] = certificates;
  if (name === 'tls.crt' || (certificates.length === 1 && !/bundle|chain/i.test(name))) return first;
  return certificates.find(({ ca, subject, issuer }) => !ca && subject !== issuer);
}
