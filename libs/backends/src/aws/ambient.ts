import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { SECOND, SyncFailure } from '@freshet/api';
import type { Credentials } from './credential-source.ts';
import { failureOf } from './errors.ts';
import type { ClientConfig } from './transport.ts';

/** The SDK's own search: the environment, its files, a web identity token, the container's and the node's metadata. */
export async function ambientCredentials(clientConfig: ClientConfig): Promise<Credentials> {
  try {
    return await defaultProvider({ clientConfig, maxRetries: 0, timeout: 10 * SECOND })();
  } catch (error) {
    if (error instanceof Error && error.name === 'CredentialsProviderError') {
      const remedy = 'give its pod one, with IRSA or EKS Pod Identity, or use another kind of auth';
      throw new SyncFailure('BackendUnavailable', `the syncer found no AWS identity of its own; ${remedy}`);
    }
    throw failureOf(error, 'sts:AssumeRoleWithWebIdentity');
  }
}
