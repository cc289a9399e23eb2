/** The exchanges that give a Google access token. */
import { createPrivateKey, type KeyObject } from 'node:crypto';
import { type Json, SyncFailure } from '@freshet/api';
import { SignJWT } from 'jose/jwt/sign';
import { type AccessToken, accessToken, accessTokenIn, loginReplyIn } from '../access-token.ts';
import { UNCHARGED } from '../endpoint.ts';
import type { Endpoints } from './endpoints.ts';
import { EMAIL } from './schema.ts';

export interface Login extends AccessToken {
  /** The project that the identity belongs to, where the login shows it. */
  project?: string;
}

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

/** Only the address, the key and the project are taken from the file. Its other fields can name URLs. */
export async function logInWithKey({ oauth2 }: Endpoints, file: Json | undefined): Promise<Login> {
  const email = file?.get('client_email')?.text;
  const key = rsaKeyIn(file?.get('private_key')?.text);
  if (!email || !key) {
    throw new SyncFailure(
      'InvalidData',
      "its credential is not a service account's key; give the JSON file with client_email and private_key, as Google made it",
    );
  }
  const assertion = await new SignJWT({ scope: SCOPE })
    .setProtectedHeader({ alg: 'RS256', typ: 'JWT', kid: file?.get('private_key_id')?.text })
    .setIssuer(email)
    .setAudience('https://oauth2.googleapis.com/token')
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(key);
  const body = new URLSearchParams({ grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion });
  const reply = await oauth2.send({ path: '/token', headers: {}, body }, UNCHARGED);
  const remedy = "check that the key and its service account are enabled, and the syncer's clock";
  return { ...accessTokenIn(reply, remedy), project: file?.get('project_id')?.text };
}

function rsaKeyIn(pem = ''): KeyObject | undefined {
  try {
    const key = createPrivateKey(pem);
    const bits = key.asymmetricKeyDetails?.modulusLength ?? 0;
    return key.asymmetricKeyType === 'rsa' && bits >= 2048 ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Workload identity federation. `provider` is the full name of a pool's provider. */
export async function federate({ sts }: Endpoints, jwt: string, provider: string): Promise<Login> {
  const body = new URLSearchParams(exchangeOf(jwt, provider));
  return accessTokenIn(
    await sts.send({ path: '/v1/token', headers: {}, body }, UNCHARGED),
    "check the workload identity provider's name, issuer, allowed audiences and attribute condition",
  );
}

/** GKE's Workload Identity. `cluster` is the URL by which the pool knows it. */
export async function bindIdentity(
  { secureToken }: Endpoints,
  jwt: string,
  pool: string,
  cluster: string,
): Promise<Login> {
  const body = exchangeOf(jwt, `identitynamespace:${pool}:${cluster}`);
  return accessTokenIn(
    await secureToken.send({ path: '/v1/identitybindingtoken', headers: {}, body }, UNCHARGED),
    'on GKE, check that the cluster has Workload Identity; elsewhere, set auth.workloadIdentityProvider',
  );
}

function exchangeOf(jwt: string, audience: string): Record<string, string> {
  return {
    grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
    subject_token: jwt,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    requested_token_type: 'urn:ietf:params:oauth:token-type:access_token',
    audience,
    scope: SCOPE,
  };
}

export async function impersonate(
  { iamCredentials }: Endpoints,
  login: Login,
  email: string,
): Promise<Login> {
  if (!EMAIL.test(email)) {
    throw new SyncFailure(
      'InvalidData',
      'the Google service account to act as is not an e-mail address; correct auth.impersonate, or the annotation that names it',
    );
  }
  const reply = await iamCredentials.send(
    {
      path: `/v1/projects/-/serviceAccounts/${email}:generateAccessToken`,
      headers: { authorization: `Bearer ${login.token}` },
      body: { scope: [SCOPE] },
    },
    UNCHARGED,
  );
  const json = loginReplyIn(
    reply,
    `to act as ${email}, grant roles/iam.workloadIdentityUser or roles/iam.serviceAccountTokenCreator on it, and enable iamcredentials.googleapis.com`,
  );
  const expiresAt = Date.parse(json.get('expireTime')?.text ?? '');
  return { ...accessToken(json.get('accessToken'), expiresAt), project: login.project };
}
