import type { Backpressure } from '@freshet/runtime';
import { type Bounds, Endpoint, UNCHARGED } from '../endpoint.ts';
import { THROTTLED } from './errors.ts';
import type { AwsSettings } from './schema.ts';

interface SdkRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

interface SendOptions {
  backpressure?: Backpressure;
}

interface RequestHandler {
  handle(request: SdkRequest, options?: object): Promise<{ response: object }>;
}

export interface ClientConfig {
  region: string;
  endpoint: string | undefined;
  requestHandler: RequestHandler;
  ignoreConfiguredEndpointUrls: true;
  useFipsEndpoint: false;
  useDualstackEndpoint: false;
  defaultsMode: 'standard';
  retryMode: 'standard';
  maxAttempts: 1;
}

/**
 * For every client of one backend. What is not set here, the SDK takes from the syncer's environment, and with
 * a defaultsMode of auto it would ask the metadata service.
 */
export function clientConfigFor({ region, endpoint }: AwsSettings, bounds: Bounds): ClientConfig {
  return {
    region,
    endpoint,
    requestHandler: guardedHandler(bounds),
    ignoreConfiguredEndpointUrls: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    defaultsMode: 'standard',
    retryMode: 'standard',
    maxAttempts: 1,
  };
}

/** The options of `client.send` for a call that can return values. The SDK hands them to the request handler. */
export function chargedTo(backpressure: Backpressure): object {
  return { backpressure } satisfies SendOptions;
}

/** The SDK signs and parses. Its requests go through Endpoint, for the same guard and limits as any backend's. */
function guardedHandler(bounds: Bounds): RequestHandler {
  const endpoints = new Map<string, Endpoint>();
  return {
    async handle(
      { protocol, hostname, port, path, headers, body = '' },
      { backpressure = UNCHARGED }: SendOptions = {},
    ) {
      const origin = `${protocol}//${hostname}${port ? `:${port}` : ''}`;
      const endpoint = endpoints.get(origin) ?? new Endpoint(origin, bounds, []);
      endpoints.set(origin, endpoint);
      const reply = await endpoint.send(
        {
          path,
          // Asked for JSON, STS would give it, and the SDK expects XML.
          headers: { accept: '*/*', ...headers },
          body: typeof body === 'string' ? body : new TextDecoder().decode(body),
        },
        backpressure,
      );
      // Most of AWS's services throttle with a 400.
      if (reply.status === 400 && THROTTLED.test(reply.body.toString('latin1', 0, 1024)))
        bounds.limiter.backOff();
      return { response: { statusCode: reply.status, headers: reply.headers, body: reply.body } };
    },
  };
}
