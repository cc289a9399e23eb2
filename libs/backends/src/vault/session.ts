import { createHash } from 'node:crypto';
import { Json, SECOND, SyncFailure } from '@freshet/api';
import type { HttpReply } from '@freshet/runtime';
import { asBackendFailure } from '../backend-failure.ts';
import { caBundlesOf, tokenIn } from '../endpoint.ts';
import { objectIn } from '../reply.ts';
import type { ProviderContext } from '../provider.ts';
import { connectToVault, type VaultApi, type VaultCall } from './api.ts';
import { invalidToken, pathDenial } from './errors.ts';
import { loginMethodOf, type Token } from './login.ts';
import type { VaultSettings } from './schema.ts';
import { after } from './seconds.ts';
import { SharedLogin, type TokenCalls } from './shared-login.ts';

/** Any valid token may read this, also one without the default policy, which lookup-self needs. */
const OPEN_TO_ANY_TOKEN = 'sys/internal/ui/mounts';

/** Short, because a token keeps the policies that its role had at the login. */
const SPARE_MS = 15 * SECOND;

type Auth = { static: Token } | { shared: SharedLogin; calls: TokenCalls };

/** One backend's calls to Vault, each with the right token. */
export class Session {
  readonly #api: VaultApi;
  readonly #auth: Auth;
  /** A login that issued nothing, and may not revoke itself. The next attempt uses it, so that such logins do not pile up. */
  #spare: { token: Token; until: number } | undefined;

  constructor(
    private readonly settings: VaultSettings,
    context: ProviderContext,
  ) {
    this.#api = connectToVault(settings, context);
    const { server, namespace, auth } = settings;
    if (auth.token) {
      this.#auth = { static: { text: tokenIn(context.credentials.get(auth.token.secretRef)) } };
      return;
    }
    const method = loginMethodOf(settings, context, this.#api);
    // A tenant's backend must not get by on a login that was made without the guards, nor spoil one.
    const identity = [
      context.mayUseOwnIdentity,
      server,
      namespace,
      caBundlesOf(settings, context),
      method.identity,
    ];
    this.#auth = {
      shared: SharedLogin.of(createHash('sha256').update(JSON.stringify(identity)).digest('hex')),
      calls: {
        logIn: () => method.logIn().catch((error: unknown) => Promise.reject(asBackendFailure(error))),
        isValid: (token) => this.#isValid(token),
        discard: (token) =>
          this.#call(token, { path: 'auth/token/revoke-self', body: {} }).then(
            ({ status }) => status < 300,
            () => false,
          ),
      },
    };
  }

  /** Freshet was given the token, and cannot get another. */
  get isStaticToken(): boolean {
    return 'static' in this.#auth;
  }

  /** A call that is denied is made once more if a new login may help, unless it `isFinal`. */
  async send(call: VaultCall, { isFinal = false } = {}): Promise<HttpReply> {
    return (await this.#send(call, isFinal)).reply;
  }

  /**
   * A call that may give a lease, which ends with its token. So it gets a login of its own where that token has to
   * be renewed, or where other calls would use it up. Only such a token comes with its accessor.
   */
  async issue(call: VaultCall, renews: boolean): Promise<{ reply: HttpReply; token: Token }> {
    const auth = this.#auth;
    if ('static' in auth) {
      // First, so that no credential is issued and then thrown away because this failed.
      const token = { ...auth.static, expiresAt: await this.staticTokenExpiry() };
      return { reply: await this.#call(token, call), token };
    }
    if (!renews && (await auth.shared.take(auth.calls)).uses === undefined) {
      const { reply, token } = await this.#send(call, false);
      return { reply, token: { ...token, accessor: undefined } };
    }
    const spare = this.#spare;
    this.#spare = undefined;
    const own =
      spare && Date.now() < spare.until
        ? spare
        : { token: await auth.calls.logIn(), until: Date.now() + SPARE_MS };
    const { token } = own;
    const reply = await this.#call(token, call);
    const isUnused = !Json.parse(reply.body)?.get('lease_id')?.text && !(await auth.calls.discard(token));
    if (isUnused && token.uses === undefined && (token.expiresAt ?? Infinity) > own.until + SPARE_MS)
      this.#spare = own;
    return { reply, token };
  }

  /** Asked each time, because whoever handed us the token may be renewing it. */
  async staticTokenExpiry(): Promise<number | undefined> {
    const began = Date.now();
    const reply = await this.send({ path: 'auth/token/lookup-self' });
    if (reply.status === 403 || reply.status === 404) return undefined;
    const data = objectIn(reply).get('data');
    // In its last second, its ttl reads 0 like that of a token that never expires.
    return after(began, data?.get('ttl')) ?? (data?.get('expire_time') && began);
  }

  /** Fails for a denial, with its cause. */
  async unlessDenied(reply: HttpReply, path: string, capability: string): Promise<HttpReply> {
    if (reply.status !== 403) return reply;
    await this.checkStaticToken();
    throw pathDenial(path, capability);
  }

  async checkStaticToken(): Promise<void> {
    if ('static' in this.#auth && !(await this.#isValid(this.#auth.static)))
      throw invalidToken(this.settings);
  }

  async #send(call: VaultCall, isFinal: boolean): Promise<{ reply: HttpReply; token: Token }> {
    const auth = this.#auth;
    const token = 'static' in auth ? auth.static : await auth.shared.take(auth.calls);
    const reply = await this.#call(token, call);
    const mayHelp = reply.status === 403 && !isFinal && 'shared' in auth;
    return mayHelp && (await auth.shared.hasBetterThan(token, auth.calls))
      ? this.#send(call, true)
      : { reply, token };
  }

  async #isValid(token: Token): Promise<boolean> {
    try {
      return (await this.#call(token, { path: OPEN_TO_ANY_TOKEN })).status !== 403;
    } catch (error) {
      // A denial is short, so a reply that is too large to read is a long list of mounts.
      if (error instanceof SyncFailure && error.reason === 'TooLarge') return true;
      throw error;
    }
  }

  #call(token: Token, call: VaultCall): Promise<HttpReply> {
    return this.#api({ ...call, token: token.text });
  }
}
