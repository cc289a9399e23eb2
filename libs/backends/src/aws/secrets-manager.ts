import {
  GetSecretValueCommand,
  ListSecretsCommand,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { pagesOf } from '../pages.ts';
import { oneByOne } from '../prefix.ts';
import type { Entry, Provider, Reading, ReadRequest } from '../provider.ts';
import { valueOfText } from '../value.ts';
import { incompleteReply, notFound } from './errors.ts';
import { checkPrefix, checkSecretKey, isArn, secretSpelling } from './keys.ts';
import type { Caller, Session } from './session.ts';
import { chargedTo } from './transport.ts';

type Call = Caller<SecretsManagerClient>;

const GENERATED_ID = /^([0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|terraform-[0-9a-f]{26})$/i;

export function openSecretsManager(session: Session): Provider {
  const call = session.callerFor(SecretsManagerClient);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: (key) => Promise.resolve(secretSpelling(key)),
    read: (request) => read(call, request),
    tree: {
      list: (prefix, backpressure) => list(call, prefix, backpressure),
      ...oneByOne((key, backpressure) => read(call, { key, backpressure })),
    },
  };
}

async function read(
  call: Call,
  { key, version, backpressure }: Omit<ReadRequest, 'reader'>,
): Promise<Reading> {
  checkSecretKey(key);
  const command = new GetSecretValueCommand({ SecretId: key, ...selectorOf(version) });
  const { Name, ARN, VersionId, SecretString, SecretBinary } = await call(
    'secretsmanager:GetSecretValue',
    (client) => client.send(command, chargedTo(backpressure)),
  );
  const value =
    SecretString === undefined ? SecretBinary && Buffer.from(SecretBinary) : valueOfText(SecretString);
  if (!Name || !ARN || !value) throw incompleteReply();
  // What was allowed is this name, and not another secret that the server takes it to stand for.
  if (!isArn(key) && Name !== key) throw notFound();
  return { value, version: VersionId?.slice(0, 64), ids: [Name, ARN] };
}

/** A writer may choose any version id, so one that does not look generated is marked with uuid/. */
function selectorOf(version: string | undefined): { VersionId?: string; VersionStage?: string } {
  if (version === undefined) return {};
  if (version.startsWith('uuid/')) return { VersionId: version.slice('uuid/'.length) };
  return GENERATED_ID.test(version) ? { VersionId: version } : { VersionStage: version };
}

function list(call: Call, prefix: string, backpressure: Backpressure): AsyncGenerator<Entry[]> {
  checkPrefix(prefix);
  if (prefix.includes('*'))
    throw new SyncFailure('InvalidData', 'a keyPrefix is a path, and takes no wildcard; remove the *');
  checkSecretKey(prefix);
  const folder = prefix.replace(/\/?$/, '/');
  return pagesOf<string>(async (NextToken) => {
    const command = new ListSecretsCommand({
      Filters: [{ Key: 'name', Values: [folder] }],
      MaxResults: 100,
      NextToken,
    });
    const page = await call('secretsmanager:ListSecrets', (client) =>
      client.send(command, chargedTo(backpressure)),
    );
    if (!page.SecretList) throw incompleteReply();
    const entries = page.SecretList.flatMap(({ Name, DeletedDate }) =>
      Name?.startsWith(folder) && !DeletedDate ? { key: Name, name: Name } : [],
    );
    return { entries, next: page.NextToken };
  });
}
