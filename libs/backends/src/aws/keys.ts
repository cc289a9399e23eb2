/** A key is held to AWS's own grammar, so that `allow` and AWS cannot read it in two ways. */
import { SyncFailure } from '@freshet/api';

type Spelling = (key: string) => string;

const SECRET = /^(arn:[-a-z]+:secretsmanager:[-a-z0-9]+:\d{12}:secret:)?[\w/+=.@-][\w/+=.@!-]*$/;
const PARAMETER = /^(arn:[-a-z]+:ssm:[-a-z0-9]+:\d{12}:parameter\/|\/)?[\w.-]+(\/[\w.-]+)*$/;
const RANDOM_SUFFIX = /-[A-Za-z0-9]{6}$/;

export function isArn(key: string): boolean {
  return key.startsWith('arn:');
}

export function checkSecretKey(key: string): void {
  if (SECRET.test(key)) return;
  throw new SyncFailure(
    'InvalidData',
    "it is neither a secret's name nor its ARN; correct it, and put a stage or a version id in version",
  );
}

export function checkParameterKey(key: string): void {
  if (!PARAMETER.test(key)) {
    throw new SyncFailure(
      'InvalidData',
      "it is neither a parameter's name nor its ARN; correct it, and put a version or a label in version",
    );
  }
  if (/^\/aws\/reference\//i.test(parameterPath(key))) {
    throw new SyncFailure(
      'Forbidden',
      'references to Secrets Manager are not followed; use a backend whose service is SecretsManager',
    );
  }
}

export function checkPrefix(prefix: string): void {
  if (isArn(prefix)) throw new SyncFailure('InvalidData', 'keyPrefix takes a path, not an ARN; correct it');
}

/** A parameter's name from its name or ARN, with the leading slash. */
export function parameterPath(key: string): string {
  return key.replace(/^arn:(?:[^:]*:){4}parameter/, '').replace(/^\/?/, '/');
}

export function secretSpelling(key: string): Spelling {
  if (!isArn(key)) return (text) => text;
  // A final * must not match on the suffix that AWS adds, or team-* would give away the secret named team.
  const suffix = RANDOM_SUFFIX.exec(key)?.[0] ?? '';
  return (text) => onlyArns(text).replace(/\*$/, `*${suffix}`);
}

export function parameterSpelling(key: string): Spelling {
  if (isArn(key)) return onlyArns;
  return (text) => (isArn(text) || text.startsWith('*') ? text : parameterPath(text));
}

/** An ARN can name another account, so a pattern for names does not cover it. */
function onlyArns(text: string): string {
  return isArn(text) || text === '*' ? text : '';
}
