/** The syncer's own identity, found by the variables that Azure's SDKs read. */
import { readFile } from 'node:fs/promises';
import { SyncFailure } from '@freshet/api';
import { type AccessToken, accessTokenIn } from '../access-token.ts';
import { Endpoint, tokenIn, UNCHARGED } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { assertionFields, type Authority, type Client } from './entra.ts';

const METADATA_SERVICE = 'http://169.254.169.254';

const GIVE_IDENTITY = 'label its pod with azure.workload.identity/use, or use another kind of auth';

export function ambientLogin(
  authority: Authority,
  stated: Partial<Client>,
  resource: string,
  context: ProviderContext,
): () => Promise<AccessToken> {
  const { AZURE_FEDERATED_TOKEN_FILE: tokenFile, AZURE_POD_IDENTITY_AUTHORITY_HOST: host } = process.env;
  if (tokenFile) {
    return () =>
      authority.logIn(clientOf(stated), async () => assertionFields(await readToken(tokenFile)), resource);
  }
  // A proxy would reach the metadata service of its own machine.
  const metadata = new Endpoint(host || METADATA_SERVICE, { ...context, proxyFor: undefined }, []);
  return () => managedIdentityToken(metadata, stated.clientId, resource);
}

function clientOf({
  tenantId = process.env.AZURE_TENANT_ID,
  clientId = process.env.AZURE_CLIENT_ID,
}: Partial<Client>): Client {
  if (tenantId && clientId) return { tenantId, clientId };
  throw new SyncFailure(
    'BackendNotFound',
    "the syncer's workload identity lacks a tenant or a client; set tenantId and clientId, or annotate its service account",
  );
}

/** The kubelet replaces the file, so it is read for each login. */
async function readToken(file: string): Promise<string> {
  try {
    return tokenIn(await readFile(file));
  } catch {
    throw new SyncFailure(
      'BackendUnavailable',
      `the syncer cannot read a token from its AZURE_FEDERATED_TOKEN_FILE; ${GIVE_IDENTITY}`,
    );
  }
}

async function managedIdentityToken(
  metadata: Endpoint,
  clientId: string | undefined,
  resource: string,
): Promise<AccessToken> {
  const reply = await metadata
    .send(
      {
        path: '/metadata/identity/oauth2/token',
        query: { 'api-version': '2018-02-01', resource, client_id: clientId },
        headers: { metadata: 'true' },
      },
      UNCHARGED,
    )
    .catch((error: unknown) => {
      if (!(error instanceof SyncFailure) || error.retryAfterMs) throw error;
      const problem = 'the syncer has no workload identity, and no metadata service answered';
      throw new SyncFailure('BackendUnavailable', `${problem}; ${GIVE_IDENTITY}`);
    });
  if (reply.status === 404 || reply.status === 410) {
    const problem = `the metadata service has no token yet (HTTP ${reply.status}); Freshet keeps trying`;
    throw new SyncFailure('BackendUnavailable', problem);
  }
  return accessTokenIn(reply, "assign a managed identity to the syncer's nodes, and name it in clientId");
}
