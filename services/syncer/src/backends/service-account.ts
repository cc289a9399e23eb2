import { keyOf, type KubeObject, type ObjectRef, SyncFailure } from '@freshet/api';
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
    throw failureOf(error, account, 'a token for', 'create serviceaccounts/token');
  }
}

/** Whoever may make backends in the syncer's own namespace could otherwise have its token sent anywhere. */
export async function checkNotOwn(kube: KubeClient, account: ObjectRef): Promise<void> {
  if (!(await mayBeOwn(kube, account))) return;
  throw new SyncFailure(
    'Forbidden',
    `service account ${keyOf(account)} may be the syncer's own identity; name another, or use a ClusterSecretBackend`,
  );
}

async function mayBeOwn(kube: KubeClient, account: ObjectRef): Promise<boolean> {
  try {
    const review = await kube.call<{ status: { userInfo: { username: string } } }>(
      'POST',
      '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      { body: {} },
    );
    return review.status.userInfo.username === `system:serviceaccount:${account.namespace}:${account.name}`;
  } catch (error) {
    // Before Kubernetes 1.28, or where the right to ask is withheld, only the namespace is known.
    if (hasCode(error, 403, 404)) return account.namespace === kube.namespace;
    throw failureOf(error, account, 'a token for', 'create selfsubjectreviews');
  }
}

export async function annotationOf(
  kube: KubeClient,
  account: ObjectRef,
  name: string,
): Promise<string | undefined> {
  try {
    const { metadata } = await kube.call<KubeObject>('GET', pathOf(SERVICE_ACCOUNTS, account));
    return metadata.annotations?.[name];
  } catch (error) {
    throw failureOf(error, account, 'the annotations of', 'get serviceaccounts');
  }
}

function failureOf(error: unknown, account: ObjectRef, wanted: string, permission: string): SyncFailure {
  const subject = `service account ${keyOf(account)}`;
  if (hasCode(error, 404)) return new SyncFailure('BackendNotFound', `${subject} does not exist; create it`);
  if (isTransient(error)) {
    return new SyncFailure(
      'BackendUnavailable',
      `the API server did not give ${wanted} ${subject}; Freshet keeps trying`,
    );
  }
  return new SyncFailure(
    'Forbidden',
    `the API server refused ${wanted} ${subject}; let the syncer ${permission}`,
  );
}
