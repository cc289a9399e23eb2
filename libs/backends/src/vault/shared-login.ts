import { HOUR, SECOND } from '@freshet/api';
import { Recent } from '@freshet/runtime';
import type { Token } from './login.ts';

/** A login that has no end of its own, or a far one, is still not kept in memory for ever. */
const MAX_AGE_MS = 24 * HOUR;
const FIRST_RECHECK_MS = 10 * SECOND;

/** What a shared login asks of Vault. It comes from the backend that is using the login at the moment. */
export interface TokenCalls {
  logIn(): Promise<Token>;
  isValid(token: Token): Promise<boolean>;
  /** For a token that has issued nothing. False if it stays. */
  discard(token: Token): Promise<boolean>;
}

interface Current {
  token: Token;
  usesLeft: number;
  replaceAt: number;
  /** When a denial may next be answered with a new login, and how long after the last that is. */
  recheckAt: number;
  recheckMs: number;
}

const logins = new Recent<SharedLogin>(MAX_AGE_MS);

/**
 * One login for each identity, however many backends and syncs use it. It is replaced after two thirds of its
 * life, and never revoked, since that would revoke the credentials that it issued.
 */
export class SharedLogin {
  #current: Current | undefined;
  #loggingIn: Promise<void> | undefined;

  static of(identity: string): SharedLogin {
    return logins.get(identity) ?? logins.set(identity, new SharedLogin());
  }

  /** The token, for one use. */
  async take(calls: TokenCalls): Promise<Token> {
    while (!this.#current || this.#current.usesLeft <= 0 || this.#current.replaceAt <= Date.now()) {
      await (this.#loggingIn ??= calls
        .logIn()
        .then((token) => this.#use(token))
        .finally(() => (this.#loggingIn = undefined)));
    }
    this.#current.usesLeft--;
    return this.#current.token;
  }

  /** After a denial: whether the next token may fare better, because this one is dead or its role has new policies. */
  async hasBetterThan(token: Token, calls: TokenCalls): Promise<boolean> {
    const current = this.#current;
    if (current?.token !== token) return true;
    if (current.usesLeft-- <= 0 || !(await calls.isValid(token))) {
      current.usesLeft = 0;
      return true;
    }
    if (Date.now() < current.recheckAt) return false;

    current.recheckAt = Date.now() + current.recheckMs;
    const fresh = await calls.logIn();
    if (fresh.policies !== token.policies) {
      this.#use(fresh);
      return true;
    }
    // Tokens that may not revoke themselves would pile up.
    if (!(await calls.discard(fresh))) current.recheckMs = Math.min(2 * current.recheckMs, HOUR);
    current.recheckAt = Date.now() + current.recheckMs;
    return false;
  }

  #use(token: Token): void {
    const now = Date.now();
    const lifeMs = (token.expiresAt ?? Infinity) - now;
    this.#current = {
      token,
      usesLeft: token.uses ?? Infinity,
      // Even a token that has expired on its way is tried once, or this would log in without end.
      replaceAt: now + Math.min(Math.max((lifeMs * 2) / 3, SECOND / 2), MAX_AGE_MS),
      recheckAt: now + FIRST_RECHECK_MS,
      recheckMs: FIRST_RECHECK_MS,
    };
  }
}
