import { X509Certificate } from 'node:crypto';
import { Json, LATEST_TIME, SECOND } from '@freshet/api';
import type { Value } from '../value.ts';

const ONE_CERTIFICATE = /^-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----\s*$/;

/** The PKI engine's leaf, followed by the CAs between it and the root. Undefined for any other value. */
export function certificateWithChain(value: Value): Buffer | undefined {
  if (!(value instanceof Json) || !value.get('serial_number')) return undefined;
  const pems = [value.get('certificate'), ...(value.get('ca_chain')?.elements ?? [])].map(
    (pem) => pem?.text ?? '',
  );
  if (!pems.every((pem) => ONE_CERTIFICATE.test(pem))) return undefined;
  const [leaf, ...authorities] = pems;
  return Buffer.from([leaf, ...authorities.filter((pem) => !isRoot(pem))].join('\n'));
}

function isRoot(pem: string): boolean {
  try {
    const certificate = new X509Certificate(pem);
    return certificate.checkIssued(certificate);
  } catch {
    return false;
  }
}

/** How many length-prefixed fields the public key has, by the start of the certificate's type. */
const KEY_FIELDS = {
  'ssh-ed25519': 1,
  'ssh-rsa': 2,
  'ssh-dss': 4,
  ecdsa: 2,
  'sk-ssh-ed25519': 2,
  'sk-ecdsa': 3,
};

/** The "valid before" of an OpenSSH certificate, as its PROTOCOL.certkeys lays it out. */
export function sshCertificateExpiry(text: string): number | undefined {
  const [type = '', encoded = ''] = text.trim().split(' ');
  const [, keyFields] = Object.entries(KEY_FIELDS).find(([start]) => type.startsWith(start)) ?? [];
  if (keyFields === undefined) return undefined;
  const bytes = Buffer.from(encoded, 'base64');
  const skip = (offset: number, fields: number): number =>
    fields === 0 ? offset : skip(offset + 4 + bytes.readUInt32BE(offset), fields - 1);
  try {
    // The type, the nonce and the key. Then a serial and a kind, the ID and the principals, and "valid after".
    const end = Number(bytes.readBigUInt64BE(skip(skip(0, 2 + keyFields) + 12, 2) + 8)) * SECOND;
    return end < LATEST_TIME ? end : undefined;
  } catch {
    return undefined;
  }
}
