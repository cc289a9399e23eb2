import { keyOf, type ObjectRef, SyncFailure } from '@freshet/api';
import { hasCode, isTransient, type KubeClient, pathOf, SERVICE_ACCOUNTS } from '@freshet/kube';

/** The shortest life that the API server grants. */
const TOKEN_SECONDS = 600;

export async function requestToken(
  kube: KubeClient,
  account: ObjectRef,
  audiences: string[] | undefined,
): Promise<string> {
  const body = {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'TokenRequest',
    spec: { audiences, expirationSeconds: TOKEN_SECONDS },
  };
  try {
    const reply = await kube.call<{ status: { token: string } }>(
      'POST',
      `${pathOf(SERVICE_ACCOUNTS, account)}/token`,
      { body },
    );
    return reply.status.token;
  } catch (error) {
    const subject = `service account ${keyOf(account)}`;
    if (hasCode(error, 404)) throw new SyncFailure('BackendNotFound', `${subject} does not exist; create it`);
    if (isTransient(error))
      throw new SyncFailure(
        'BackendUnavailable',
        `the API server gave no token for ${subject}; Freshet keeps trying`,
      );
    throw new SyncFailure(
      'Forbidden',
      `the API server refused a token for ${subject}; let the syncer create serviceaccounts/token`,
    );
  }
}
