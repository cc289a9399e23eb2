import {
  AssumeRoleCommand,
  AssumeRoleWithWebIdentityCommand,
  type AssumeRoleResponse,
  STSClient,
} from '@aws-sdk/client-sts';
import type { Credentials, CredentialSource } from './credential-source.ts';
import { incompleteReply } from './errors.ts';
import { Session } from './session.ts';
import type { ClientConfig } from './transport.ts';

const RoleSessionName = 'freshet';

/** The call with a token is not signed, and these keep the SDK from looking for the syncer's own. */
const NOBODY: CredentialSource = { get: () => Promise.resolve({ accessKeyId: '', secretAccessKey: '' }) };

export async function assume(
  config: ClientConfig,
  RoleArn: string,
  base: CredentialSource,
): Promise<Credentials> {
  const call = new Session(config, base).callerFor(STSClient);
  const command = new AssumeRoleCommand({ RoleArn, RoleSessionName });
  return credentialsIn(await call('sts:AssumeRole', (client) => client.send(command)));
}

export async function assumeWithToken(
  config: ClientConfig,
  RoleArn: string,
  WebIdentityToken: string,
): Promise<Credentials> {
  const call = new Session(config, NOBODY).callerFor(STSClient);
  const command = new AssumeRoleWithWebIdentityCommand({ RoleArn, RoleSessionName, WebIdentityToken });
  return credentialsIn(await call('sts:AssumeRoleWithWebIdentity', (client) => client.send(command)));
}

function credentialsIn(reply: Pick<AssumeRoleResponse, 'Credentials'>): Credentials {
  const { AccessKeyId, SecretAccessKey, SessionToken, Expiration } = reply.Credentials ?? {};
  if (!AccessKeyId || !SecretAccessKey) throw incompleteReply();
  return {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: SessionToken,
    expiration: Expiration,
  };
}
