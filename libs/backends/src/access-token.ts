/** Logins that give a bearer token, as OAuth 2 has them. */
import { type Json, SECOND, SyncFailure } from '@freshet/api';
import type { Backpressure, HttpReply } from '@freshet/runtime';
import type { Endpoint, EndpointRequest } from './endpoint.ts';
import type { Renewing } from './renewing.ts';
import { objectIn } from './reply.ts';

export interface AccessToken {
  token: string;
  expiration?: Date;
}

export type AuthorizedSend = (
  request: Partial<EndpointRequest>,
  backpressure: Backpressure,
) => Promise<HttpReply>;

/** The object that a login was answered with. A 404 here is a wrong setting, and never an absent value. */
export function loginReplyIn(reply: HttpReply, remedy: string): Json {
  if ([400, 401, 403, 404].includes(reply.status))
    throw new SyncFailure('Denied', `the login was refused (HTTP ${reply.status}); ${remedy}`);
  return objectIn(reply);
}

/** Reads `access_token` and `expires_in`. */
export function accessTokenIn(reply: HttpReply, remedy: string): AccessToken {
  const json = loginReplyIn(reply, remedy);
  const seconds = Number(json.get('expires_in')?.text);
  return accessToken(json.get('access_token'), Date.now() + seconds * SECOND);
}

/** `expiresAt` is NaN where the reply does not say. */
export function accessToken(token: Json | undefined, expiresAt: number): AccessToken {
  if (token?.type !== 'string' || !/^[\x21-\x7e]+$/.test(token.text))
    throw new SyncFailure('InvalidData', "the login gave no token; check the backend's URLs");
  return { token: token.text, expiration: Number.isNaN(expiresAt) ? undefined : new Date(expiresAt) };
}

/** Sends each request with the login's current token, which is replaced soon after it has been denied something. */
export function authorized(endpoint: Endpoint, login: Renewing<AccessToken>): AuthorizedSend {
  return async (request, backpressure) => {
    const { token } = await login.get();
    const headers = { ...request.headers, authorization: `Bearer ${token}` };
    const reply = await endpoint.send({ ...request, headers }, backpressure);
    if (reply.status === 401 || reply.status === 403) login.doubt();
    return reply;
  };
}
