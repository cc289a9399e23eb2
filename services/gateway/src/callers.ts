import { createHash, timingSafeEqual } from 'node:crypto';
import { isCancel, quoteAll, type RequeueMessage, SECOND } from '@freshet/api';
import { Refusal } from './refusal.ts';
import type { Grant } from './settings.ts';

const BURST_SECONDS = 10;

// Digests have one length, so comparing them does not tell how long a token is.
function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** The holder of one token. */
export class Caller {
  readonly #digest: Buffer;
  readonly #name: string | undefined;
  readonly #namespaces: string[] | undefined;
  readonly #mayRotate: boolean;
  #allowance = Infinity;
  #updatedAt = 0;

  constructor(
    { token, name, namespaces, mayRotate = false }: Grant,
    private readonly perSecond: number,
  ) {
    this.#digest = digestOf(token);
    this.#name = name;
    this.#namespaces = namespaces;
    this.#mayRotate = mayRotate;
  }

  holds(digest: Buffer): boolean {
    return timingSafeEqual(this.#digest, digest);
  }

  /** A token bucket. */
  charge(now: number): void {
    const earned = ((now - this.#updatedAt) / SECOND) * this.perSecond;
    this.#allowance = Math.min(this.#allowance + earned, this.perSecond * BURST_SECONDS);
    this.#updatedAt = now;
    if (this.#allowance < 1) {
      throw new Refusal(429, `this token may make ${this.perSecond} requests a second; slow down`, {
        'retry-after': '1',
      });
    }
    this.#allowance--;
  }

  /**
   * A message that names no namespace becomes one for each that the token is limited to. Its requester is the
   * token's name, or none, whatever the caller claims.
   */
  confine(message: RequeueMessage): RequeueMessage[] {
    const request = { ...message, requester: this.#name };
    if (!isCancel(message) && message.rotate && !this.#mayRotate)
      throw new Refusal(
        403,
        'this token may not rotate; use one whose entry in FRESHET_GATEWAY_TOKENS has "rotate": true',
      );
    const allowed = this.#namespaces;
    if (!allowed) return [request];
    if (request.namespace === undefined) return allowed.map((namespace) => ({ ...request, namespace }));
    if (allowed.includes(request.namespace)) return [request];
    throw new Refusal(403, `this token is limited to ${quoteAll(allowed)}; use one of those namespaces`);
  }

  /** Marks a repeat by this caller. Another's key, or another request under the same key, is no repeat. */
  idempotencyKey(key: string, request: RequeueMessage): string {
    return digestOf(JSON.stringify([this.#namespaces, key, request])).toString('base64url');
  }
}

export function authenticate(callers: readonly Caller[], authorization = ''): Caller {
  const [, token] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
  const digest = digestOf(token ?? '');
  // All are compared, so the time taken does not tell which came close.
  const [caller] = callers.filter((candidate) => candidate.holds(digest));
  if (caller) return caller;
  const problem = token ? 'the token is not known' : 'there is no bearer token';
  throw new Refusal(401, `${problem}; send "Authorization: Bearer TOKEN"`, { 'www-authenticate': 'Bearer' });
}
