import { permitsKey } from '@freshet/api';
import { expect, test } from 'vitest';
import { checkParameterKey, checkSecretKey, parameterSpelling, secretSpelling } from './keys.ts';

const SECRET = 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:';
const PARAMETER = 'arn:aws:ssm:eu-west-1:123456789012:parameter';

test.for([
  ['{namespace}/*', 'shop/db', true],
  ['*/{namespace}/*', `${SECRET}a/shop/db`, false],
  ['a*', `${SECRET}db`, false],
  ['*', `${SECRET}db-AbCdEf`, true],
  [`${SECRET}{namespace}/*`, `${SECRET}shop/db-AbCdEf`, true],
  [`${SECRET}{namespace}/*`, `${SECRET.replace('1234', '4321')}shop/db`, false],
  [`${SECRET}team-*`, `${SECRET}team-AbCdEf`, false],
  [`${SECRET}team-AbCdEf`, `${SECRET}team-AbCdEf`, true],
])('%s permits the secret %s: %s', ([pattern, key, permitted]) => {
  expect(permitsKey([pattern], 'shop', key, secretSpelling(key))).toBe(permitted);
});

test.for([
  ['/{namespace}/*', 'shop/db', true],
  ['{namespace}/*', '/shop/db', true],
  ['*/{namespace}/*', `${PARAMETER}/shop/db`, false],
  [`${PARAMETER}/{namespace}/*`, `${PARAMETER}/shop/db`, true],
])('%s permits the parameter %s: %s', ([pattern, key, permitted]) => {
  expect(permitsKey([pattern], 'shop', key, parameterSpelling(key))).toBe(permitted);
});

test.for(['db:AWSPREVIOUS', `${SECRET}a:123456789012:secret:b`, ' db', '!db', `${PARAMETER}/db`])(
  '%s is no secret',
  (key) => {
    expect(() => checkSecretKey(key)).toThrow(/neither/);
  },
);

test.for(['/db:3', `${PARAMETER}/db:label`, '/a//b', '/db ', '/aws/reference/secretsmanager/db'])(
  '%s is no parameter',
  (key) => {
    expect(() => checkParameterKey(key)).toThrow(/neither|not followed/);
  },
);
