import type { Spellings } from '../definition.ts';
import { isArn } from './keys.ts';
import type { AwsSettings } from './schema.ts';

const SECRET_ARN = /^arn:(?:[^:]*:){4}secret:(.+)$/;
const PARAMETER_ARN = /^arn:(?:[^:]*:){4}parameter(?=\/)/;
const ARN_UP_TO_NAME = /^arn:(?:[^:]*:){4}(?:secret:|parameter(?=\/))/;

/** The names that a Secrets Manager ARN may stand for. A full one ends in a random suffix, and a name may too. */
export function namesInSecretArn(arn: string): string[] {
  const [, name] = SECRET_ARN.exec(arn) ?? [];
  return name ? [...new Set([name.replace(/-[A-Za-z0-9]{6}$/, ''), name])] : [];
}

const ofParameter = (key: string): string[] => [key.replace(PARAMETER_ARN, '').replace(/^\//, '')];
const ofSecret = (key: string): string[] => (isArn(key) ? namesInSecretArn(key) : [key]);

export const spellings: Spellings<AwsSettings> = {
  ofKey(key, settings) {
    if (!settings) return [...ofParameter(key), ...ofSecret(key)];
    if (settings.service === 'ParameterStore') return ofParameter(key);
    return settings.service === 'SecretsManager' ? ofSecret(key) : [key];
  },
  pathIn: (id) => (ARN_UP_TO_NAME.test(id) ? id.replace(ARN_UP_TO_NAME, '') : undefined),
  isResolved: (key, reportedIds) => isArn(key) && reportedIds.some((id) => id.startsWith(key)),
};
