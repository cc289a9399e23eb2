import { quote, SyncFailure } from '@freshet/api';
import type { Data } from './extract.ts';

/** Whoever can write one of these gains an identity in the cluster. */
const TOKEN_TYPES = ['kubernetes.io/service-account-token', 'bootstrap.kubernetes.io/token'];

/** For each type, the keys that it requires. Of an inner list, one is enough. */
const REQUIRED_KEYS = new Map([
  ['kubernetes.io/tls', [['tls.crt'], ['tls.key']]],
  ['kubernetes.io/dockerconfigjson', [['.dockerconfigjson']]],
  ['kubernetes.io/dockercfg', [['.dockercfg']]],
  ['kubernetes.io/basic-auth', [['username', 'password']]],
  ['kubernetes.io/ssh-auth', [['ssh-privatekey']]],
]);

export function unmetKeys(type: string, data: Data): string[][] {
  return (REQUIRED_KEYS.get(type) ?? []).filter((keys) => !keys.some((key) => data.has(key)));
}

export function checkWritable(type: string): void {
  if (TOKEN_TYPES.includes(type)) {
    throw new SyncFailure(
      'Forbidden',
      `Freshet does not write Secrets of type ${type}; use one of type Opaque`,
    );
  }
}

export function checkType(type: string, data: Data): void {
  checkWritable(type);
  const missing = unmetKeys(type, data).map((keys) => keys.join(' or '));
  if (missing.length > 0) {
    const problem = `A Secret of type ${quote(type)} needs ${missing.join(' and ')}`;
    throw new SyncFailure('InvalidData', `${problem}; select what is missing, or change target.type`);
  }
}
