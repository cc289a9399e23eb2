import type { BackendSpec } from '../resources/secret-backend.ts';

const SECRET_ARN = /^arn:(?:[^:]*:){4}secret:(.+)$/;
const PARAMETER_ARN = /^arn:(?:[^:]*:){4}parameter(?=\/)/;

/** The names that a Secrets Manager ARN may stand for. A full one ends in a random suffix, and a name may too. */
export function namesInSecretArn(arn: string): string[] {
  const [, name] = SECRET_ARN.exec(arn) ?? [];
  return name ? [...new Set([name.replace(/-[A-Za-z0-9]{6}$/, ''), name])] : [];
}

const vault = (key: string): string[] => [key.replace(/^\/+|\/+$/g, '').replace('/data/', '/')];
const parameter = (key: string): string[] => [key.replace(PARAMETER_ARN, '').replace(/^\//, '')];
const secret = (key: string): string[] => (key.startsWith('arn:') ? namesInSecretArn(key) : [key]);

/**
 * Two keys of a backend may name the same value if they have a spelling in common. It is judged from the text, so
 * it holds for a value that does not exist yet, about which no read could report an id.
 */
export function spellingsIn(backend: BackendSpec, key: string): string[] {
  if (backend.vault) return vault(key);
  if (backend.aws?.service === 'ParameterStore') return parameter(key);
  return backend.aws?.service === 'SecretsManager' ? secret(key) : [key];
}

/** Its spellings in any kind of backend. */
export function allSpellingsOf(key: string): string[] {
  return [...new Set([vault, parameter, secret].flatMap((spell) => spell(key)))];
}
