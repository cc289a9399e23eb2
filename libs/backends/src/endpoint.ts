import type http from 'node:http';
import { isIP } from 'node:net';
import { decodeBase64, type SecretKeyRef, SyncFailure } from '@freshet/api';
import { type Backpressure, type HttpReply, readHttp, TransportError } from '@freshet/runtime';
import { ADDRESS_REFUSED } from './address-guard.ts';
import { hostOf } from './addresses.ts';
import type { ProviderContext } from './provider.ts';
import { directRoute, proxiedRoute, type Route } from './route.ts';
import { transportFailure } from './transport-failure.ts';

const MAX_REPLY_MIB = 8;
const MAX_UNCHARGED_REPLY_KIB = 256;

/**
 * Stands in for a job's backpressure in a request that returns no value, such as a login that several jobs share.
 * Its reply never waits for memory, so it has a much lower limit on its size.
 */
export const UNCHARGED: Backpressure = () => undefined;

/** Whom a backend's requests may reach, by which way, and how fast. */
export type Bounds = Pick<ProviderContext, 'mayDial' | 'limiter' | 'proxyFor'>;

export interface EndpointRequest {
  /** Appended to the URL's own, and already encoded. */
  path?: string;
  query?: Record<string, string | undefined>;
  headers: http.OutgoingHttpHeaders;
  /** Makes it a POST. Text is sent as it is, URLSearchParams as a form, and any other object as JSON. */
  body?: object | string;
}

/**
 * Kept-alive HTTP connections to one backend, with failures put into words. A reply's text never goes into
 * a message, and a redirect is never followed: it could lead credentials anywhere.
 */
export class Endpoint {
  readonly #route: Route;
  readonly #isProxied: boolean;
  readonly #url: URL;

  constructor(
    url: string,
    private readonly bounds: Bounds,
    caBundles: readonly (string | undefined)[],
  ) {
    if (!URL.canParse(url))
      throw new SyncFailure('InvalidData', "its URL is not valid; correct the backend's spec");
    this.#url = new URL(url);
    const ca = caBundles.flatMap((bundle) => (bundle === undefined ? [] : certificatesIn(bundle)));
    const proxy = bounds.proxyFor?.(this.#url);
    this.#isProxied = proxy !== undefined;
    this.#route = proxy
      ? proxiedRoute(this.#url, ca, bounds.mayDial, proxy)
      : directRoute(this.#url, ca, bounds.mayDial);
  }

  /** `backpressure` is that of the job which wants the reply, or `UNCHARGED`. */
  async send(
    { path, query = {}, headers, body }: EndpointRequest,
    backpressure: Backpressure,
  ): Promise<HttpReply> {
    const { mayDial, limiter } = this.bounds;
    const url = new URL(this.#url);
    if (path) url.pathname = url.pathname.replace(/\/*$/, '') + path;
    const parameters = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(Buffer.from(value).toString())}`,
    );
    url.search = [url.search.slice(1), ...parameters].filter(Boolean).join('&');
    const [text, type] = encoded(body);
    const isCharged = backpressure !== UNCHARGED;
    const maxBytes = 1024 * (isCharged ? MAX_REPLY_MIB * 1024 : MAX_UNCHARGED_REPLY_KIB);
    try {
      // An address that is written out is dialled without a lookup.
      const host = hostOf(url);
      if (isIP(host) && !mayDial(host)) throw new TransportError(ADDRESS_REFUSED);
      return await limiter.send(async (bounds) => {
        const response = await this.#route(url, {
          method: body ? 'POST' : 'GET',
          body: text,
          headers: { accept: 'application/json', 'user-agent': 'freshet', ...type, ...headers },
          deadlineMs: bounds.deadlineMs,
        });
        return readHttp(response, { maxBytes, backpressure: bounds.backpressure });
      }, backpressure);
    } catch (error) {
      if (!(error instanceof TransportError)) throw error;
      throw error.code === 'ETOOLARGE'
        ? tooLarge(isCharged)
        : transportFailure(error, url.host, this.#isProxied);
    }
  }
}

function tooLarge(isCharged: boolean): SyncFailure {
  return new SyncFailure(
    'TooLarge',
    isCharged
      ? `the reply is over ${MAX_REPLY_MIB} MiB; split the value up`
      : `the reply to a login or a lookup is over ${MAX_UNCHARGED_REPLY_KIB} KiB; check the backend's URL`,
  );
}

function encoded(body: EndpointRequest['body']): [string | undefined, http.OutgoingHttpHeaders?] {
  if (typeof body !== 'object') return [body];
  return body instanceof URLSearchParams
    ? [body.toString(), { 'content-type': 'application/x-www-form-urlencoded' }]
    : [JSON.stringify(body), { 'content-type': 'application/json' }];
}

/** What the settings of `trustFields` say to trust. */
export function caBundlesOf(
  { caBundle, caBundleRef }: { caBundle?: string; caBundleRef?: SecretKeyRef },
  { credentials }: Pick<ProviderContext, 'credentials'>,
): (string | undefined)[] {
  return [caBundle, caBundleRef && credentials.get(caBundleRef)?.toString()];
}

function certificatesIn(caBundle: string): string {
  const pem = [caBundle, decodeBase64(caBundle)?.toString()].find((text) =>
    text?.includes('BEGIN CERTIFICATE'),
  );
  if (!pem)
    throw new SyncFailure('InvalidData', 'its CA bundle holds no certificate; give PEM, or PEM in base64');
  return pem;
}

/** A token as people store it, often with the newline that `echo` adds. */
export function tokenIn(credential: Buffer | undefined): string {
  const token = credential?.toString().trim() ?? '';
  if (!/^[\x20-\x7e]+$/.test(token)) {
    throw new SyncFailure(
      'InvalidData',
      'its credential is empty, or is not one line of ASCII; correct its Secret',
    );
  }
  return token;
}
