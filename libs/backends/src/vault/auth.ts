import { createHash } from 'node:crypto';
import { HOUR, type Json, LATEST_TIME, SECOND, SyncFailure } from '@freshet/api';
import { objectIn, tokenIn } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { caBundlesOf, type VaultApi } from './api.ts';
import { checkLockoutRisk, noteRefusal } from './lockout.ts';
import { tidy } from './paths.ts';
import type { VaultSettings } from './schema.ts';

export const LOOKUP_SELF = 'auth/token/lookup-self';

/** A login that has no end of its own, or a far one, is still not kept in memory for ever. */
const MAX_LOGIN_AGE_MS = 24 * HOUR;

export interface Token {
  text: string;
  /** Whatever it issues ends with it. Undefined if it does not expire, or may not look itself up. */
  expiry(): Promise<number | undefined>;
  /** Makes the next call log in again. Absent where Freshet was handed the token. */
  discard?(): void;
}

/** Gives a token that is good for a while yet. */
export type Authenticator = () => Promise<Token>;

interface Login {
  mount: string;
  /** Who logs in, with whatever proves it. */
  identity: unknown[];
  body(): Promise<object>;
}

export function authenticatorFor(
  settings: VaultSettings,
  context: ProviderContext,
  api: VaultApi,
): Authenticator {
  const { token } = settings.auth;
  if (token) {
    const text = tokenIn(context.credentials.get(token.secretRef));
    return () => Promise.resolve({ text, expiry: () => lookUpExpiry(api, text) });
  }
  const login = loginOf(settings, context);
  const { server, namespace } = settings;
  const identity = JSON.stringify([
    server,
    namespace,
    caBundlesOf(settings, context),
    login.mount,
    login.identity,
  ]);
  const key = createHash('sha256').update(identity).digest('hex');
  // A tenant's backend must not get by on a login that was made without the guards, nor spoil one.
  const scope = context.mayUseOwnIdentity ? 'cluster' : 'tenant';
  return () => sharedLogin(`${scope} ${key}`, () => logIn(api, login, settings.auth.appRole && key));
}

function loginOf(
  { auth: { appRole, kubernetes } }: VaultSettings,
  { credentials, serviceAccount }: ProviderContext,
): Login {
  if (appRole) {
    const body = { role_id: appRole.roleId, secret_id: tokenIn(credentials.get(appRole.secretRef)) };
    return { mount: appRole.mount ?? 'approle', identity: [body], body: () => Promise.resolve(body) };
  }
  if (kubernetes && serviceAccount) {
    const {
      mount = 'kubernetes',
      role,
      serviceAccount: { audiences },
    } = kubernetes;
    return {
      mount,
      identity: [role, serviceAccount.namespace, serviceAccount.name, audiences],
      body: async () => ({ role, jwt: await serviceAccount.requestToken() }),
    };
  }
  throw new SyncFailure(
    'BackendNotFound',
    'it logs in by a method that this release does not know; upgrade Freshet',
  );
}

interface Grant {
  text: string;
  expiresAt: number | undefined;
}

/**
 * One login for each identity, however many backends and syncs use it. It is replaced after two thirds of its
 * life, and never revoked, since that would revoke the credentials that it issued.
 */
const logins = new Map<string, { token: Promise<Token>; replaceAt: number }>();

function sharedLogin(key: string, logInAgain: () => Promise<Grant>): Promise<Token> {
  const began = Date.now();
  const known = logins.get(key);
  if (known && known.replaceAt > began) return known.token;
  for (const [other, { replaceAt }] of logins) if (replaceAt <= began) logins.delete(other);

  const discard = (): void => {
    entry.replaceAt = 0;
  };
  const token = logInAgain().then(({ text, expiresAt }): Token => {
    entry.replaceAt = began + Math.min((((expiresAt ?? Infinity) - began) * 2) / 3, MAX_LOGIN_AGE_MS);
    return { text, expiry: () => Promise.resolve(expiresAt), discard };
  });
  token.catch(discard);
  const entry = { token, replaceAt: Infinity };
  logins.set(key, entry);
  return token;
}

async function logIn(api: VaultApi, login: Login, lockoutKey: string | undefined): Promise<Grant> {
  const path = `auth/${tidy(login.mount).replace(/^auth\//, '')}/login`;
  if (lockoutKey) checkLockoutRisk(lockoutKey, path);
  const body = await login.body();
  const began = Date.now();
  const reply = await api({ path, body });
  if (lockoutKey && reply.status === 400) noteRefusal(lockoutKey);
  if ([400, 401, 403, 404].includes(reply.status)) {
    const remedy =
      "check the mount, the role, the credentials, the role's bound names and audience, and sys/locked-users";
    throw new SyncFailure('Denied', `the login at ${path} was refused (HTTP ${reply.status}); ${remedy}`);
  }
  const auth = objectIn(reply).get('auth');
  const text = auth?.get('client_token')?.text;
  if (!text)
    throw new SyncFailure('Denied', `the login at ${path} gave no token; use a role that needs no MFA`);
  return { text: tokenIn(Buffer.from(text)), expiresAt: after(began, auth?.get('lease_duration')) };
}

// Asked each time, because whoever handed us the token may be renewing it.
async function lookUpExpiry(api: VaultApi, token: string): Promise<number | undefined> {
  const began = Date.now();
  const reply = await api({ path: LOOKUP_SELF, token });
  if (reply.status === 403 || reply.status === 404) return undefined;
  const data = objectIn(reply).get('data');
  // In its last second, its ttl reads 0 like that of a token that never expires.
  return after(began, data?.get('ttl')) ?? (data?.get('expire_time') && began);
}

/** Vault gives lifetimes in seconds, and 0 for none. */
export function after(start: number, seconds: Json | undefined): number | undefined {
  const ms = Math.floor(Number(seconds?.text) * SECOND);
  return ms > 0 ? Math.min(start + ms, LATEST_TIME) : undefined;
}
