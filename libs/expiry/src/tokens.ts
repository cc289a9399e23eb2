import { Json, MINUTE, SECOND } from '@freshet/api';

const MAX_TOKEN_LENGTH = 64 * 1024;
const EKS_PREFIX = 'k8s-aws-v1.';
/** The X-Amz-Expires in the token's URL does not govern this. */
const EKS_LIFETIME = 15 * MINUTE;

/** The expiry of a JWT or an EKS token. Neither is verified: it only decides when to read again. */
export function tokenExpiry(text: string): number | undefined {
  if (text.length > MAX_TOKEN_LENGTH) return undefined;
  const token = text.trim().replace(/^Bearer +/i, '');
  return token.startsWith(EKS_PREFIX) ? eksExpiry(token.slice(EKS_PREFIX.length)) : jwtExpiry(token);
}

function jwtExpiry(token: string): number | undefined {
  const [, header = '', payload = ''] = /^([\w-]+)=*\.([\w-]+)=*\.[\w-]*=*$/.exec(token) ?? [];
  if (!header || !Json.parse(Buffer.from(header, 'base64url'))?.get('alg')) return undefined;
  const seconds = Number(Json.parse(Buffer.from(payload, 'base64url'))?.get('exp')?.text);
  return seconds > 0 ? Math.floor(seconds * SECOND) : undefined;
}

// The URL is itself a credential, and is only ever parsed.
function eksExpiry(encodedUrl: string): number | undefined {
  const url = Buffer.from(encodedUrl, 'base64url').toString();
  const [, year, month, day, hour, minute, second] =
    /[?&]X-Amz-Date=(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z(?:&|$)/i.exec(url) ?? [];
  const signedAt = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
  return signedAt > 0 ? signedAt + EKS_LIFETIME : undefined;
}
