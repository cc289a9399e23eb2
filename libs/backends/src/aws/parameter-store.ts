import {
  DescribeParametersCommand,
  GetParameterCommand,
  GetParametersCommand,
  SSMClient,
} from '@aws-sdk/client-ssm';
import { SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { pagesOf } from '../pages.ts';
import type { Entry, Provider, Reading, ReadRequest } from '../provider.ts';
import { type Value, valueOfText } from '../value.ts';
import { incompleteReply } from './errors.ts';
import { checkParameterKey, checkPrefix, isArn, parameterPath, parameterSpelling } from './keys.ts';
import type { Caller, Session } from './session.ts';
import { chargedTo } from './transport.ts';

type Call = Caller<SSMClient>;

export function openParameterStore(session: Session): Provider {
  const call = session.callerFor(SSMClient);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: (key) => Promise.resolve(parameterSpelling(key)),
    read: (request) => read(call, request),
    tree: {
      list: (prefix, backpressure) => list(call, prefix, backpressure),
      batchSize: 10,
      read: (keys, _entries, backpressure) => readMany(call, keys, backpressure),
    },
  };
}

async function read(call: Call, { key, version, backpressure }: ReadRequest): Promise<Reading> {
  checkParameterKey(key);
  if (version !== undefined && !/^[\w.-]+$/.test(version)) {
    throw new SyncFailure('InvalidData', 'version takes a number or a label; correct or remove it');
  }
  // AWS wants the leading slash on a name that has others.
  const name = isArn(key) || !key.includes('/') ? key : parameterPath(key);
  const command = new GetParameterCommand({
    Name: version === undefined ? name : `${name}:${version}`,
    WithDecryption: true,
  });
  const { Parameter } = await call('ssm:GetParameter', (client) =>
    client.send(command, chargedTo(backpressure)),
  );
  if (!Parameter?.Name || !Parameter.ARN || Parameter.Value === undefined) throw incompleteReply();
  // Events give a name outside any hierarchy as it was created: with the slash, or without.
  const path = parameterPath(Parameter.Name);
  const names = path.includes('/', 1) ? [path] : [path, path.slice(1)];
  return {
    value: valueOfText(Parameter.Value),
    version: Parameter.Version?.toString(),
    ids: [...names, Parameter.ARN],
  };
}

async function readMany(
  call: Call,
  Names: string[],
  backpressure: Backpressure,
): Promise<(Value | undefined)[]> {
  const command = new GetParametersCommand({ Names, WithDecryption: true });
  const { Parameters = [], InvalidParameters = [] } = await call('ssm:GetParameters', (client) =>
    client.send(command, chargedTo(backpressure)),
  );
  return Names.map((name) => {
    const text = Parameters.find(({ Name }) => Name === name)?.Value;
    if (text !== undefined) return valueOfText(text);
    if (InvalidParameters.includes(name)) return undefined;
    throw incompleteReply();
  });
}

// GetParametersByPath would give the values before their names have been checked against allow.
function list(call: Call, prefix: string, backpressure: Backpressure): AsyncGenerator<Entry[]> {
  checkPrefix(prefix);
  const path = parameterPath(prefix.replace(/\/$/, ''));
  if (path !== '/') checkParameterKey(path);
  const folder = path.replace(/\/?$/, '/');
  const ParameterFilters = [{ Key: 'Path', Option: 'Recursive', Values: [path] }];
  return pagesOf<string>(async (NextToken) => {
    const command = new DescribeParametersCommand({ ParameterFilters, MaxResults: 50, NextToken });
    const page = await call('ssm:DescribeParameters', (client) =>
      client.send(command, chargedTo(backpressure)),
    );
    if (!page.Parameters) throw incompleteReply();
    const entries = page.Parameters.flatMap(({ Name }) =>
      Name && parameterPath(Name).startsWith(folder) ? { key: Name, name: Name } : [],
    );
    return { entries, next: page.NextToken };
  });
}
