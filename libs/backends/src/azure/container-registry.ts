import { HOUR, Json, LATEST_TIME, SECOND, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { accessToken, loginReplyIn } from '../access-token.ts';
import { asBackendFailure } from '../backend-failure.ts';
import { caBundlesOf, Endpoint } from '../endpoint.ts';
import type { Provider, ProviderContext } from '../provider.ts';
import { pullSecretOf } from '../pull-secret.ts';
import { mayReceiveToken } from './clouds.ts';
import { loginFor } from './login.ts';
import type { AzureSettings } from './schema.ts';

/** The same in every cloud. A registry also takes a token for Resource Manager, but that one can do far more. */
const RESOURCE = 'https://containerregistry.azure.net';
const USERNAME = '00000000-0000-0000-0000-000000000000';
/** For a token that does not say. It is shorter than the life of either kind. */
const ASSUMED_LIFE_MS = HOUR;

export function openRegistry(registry: string, settings: AzureSettings, context: ProviderContext): Provider {
  const url = registry.includes('://') ? registry : `https://${registry}`;
  const endpoint = new Endpoint(url, context, caBundlesOf(settings, context));
  if (!mayReceiveToken(url, settings.authority)) {
    throw new SyncFailure(
      'Forbidden',
      "its registry is not one of Azure's in the authority's cloud, so it gets no token; give the login server, such as shop.azurecr.io",
    );
  }
  const { host } = new URL(url);
  const login = loginFor(url, RESOURCE, settings, context);

  async function exchange(
    path: string,
    form: Record<string, string>,
    wanted: string,
    backpressure: Backpressure,
  ): Promise<string> {
    const body = new URLSearchParams({ service: host, ...form });
    const reply = await endpoint.send({ path, headers: {}, body }, backpressure);
    if (reply.status === 401 || reply.status === 403) login.doubt();
    const remedy = 'check registry, its network rules and any scope, and give the identity the role AcrPull';
    return accessToken(loginReplyIn(reply, remedy).get(wanted), NaN).token;
  }

  async function issue(backpressure: Backpressure): Promise<string> {
    const { scope } = settings;
    const { token, tenantId: tenant } = await login.get();
    const ofEntra = { grant_type: 'access_token', access_token: token, ...(tenant && { tenant }) };
    const refreshToken = await exchange('/oauth2/exchange', ofEntra, 'refresh_token', backpressure);
    if (!scope) return refreshToken;
    const ofRegistry = { grant_type: 'refresh_token', refresh_token: refreshToken, scope };
    return exchange('/oauth2/token', ofRegistry, 'access_token', backpressure);
  }

  return {
    possibleSpellings: (key) => [key],
    spellingFor: () => Promise.resolve((key) => key),
    issues: () => Promise.resolve(true),
    async read({ version, backpressure }) {
      if (version !== undefined)
        throw new SyncFailure('InvalidData', 'a registry token has no versions; remove version');
      const password = await issue(backpressure).catch((error: unknown) => {
        throw asBackendFailure(error);
      });
      const value = pullSecretOf(host, USERNAME, password);
      return { value, expiresAt: expiryOf(password), ids: [host], issued: true };
    },
  };
}

function expiryOf(jwt: string): number {
  const claims = Json.parse(Buffer.from(jwt.split('.')[1] ?? '', 'base64url'));
  const expiresAt = Number(claims?.get('exp')?.text) * SECOND;
  return expiresAt > 0 && expiresAt < LATEST_TIME ? expiresAt : Date.now() + ASSUMED_LIFE_MS;
}
