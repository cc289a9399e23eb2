import { type AccessToken, accessToken, loginReplyIn } from '../access-token.ts';
import { type Endpoint, tokenIn, UNCHARGED } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { unknownSetting } from '../unknown-setting.ts';
import type { DopplerSettings } from './schema.ts';

export async function logIn(
  endpoint: Endpoint,
  { auth, identity }: DopplerSettings,
  { credentials, serviceAccount }: ProviderContext,
): Promise<AccessToken> {
  if (auth.token) return { token: tokenIn(credentials.get(auth.token.secretRef)) };
  if (!serviceAccount) throw unknownSetting('login');
  const body = { identity, token: await serviceAccount.requestToken() };
  const login = loginReplyIn(
    await endpoint.send({ path: '/v3/auth/oidc', headers: {}, body }, UNCHARGED),
    "check identity, and that it accepts the cluster's issuer and the service account's subject and audience",
  );
  return accessToken(login.get('token'), Date.parse(login.get('expires_at')?.text ?? ''));
}
