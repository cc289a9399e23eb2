import { type KubeObject, SECOND } from '@freshet/api';
import { retry, retryAfterMs, TransportError } from '@freshet/runtime';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { hasCode, isOutage, isTransient, KubeError, type Status } from './errors.ts';
import type { ExchangeOptions } from './exchange.ts';
import { currentNamespace, loadKubeConfig } from './kubeconfig.ts';
import { type Location, pathOf, type Resource } from './resources.ts';
import { Scope } from './scope.ts';
import { type KubeRequest, Transport } from './transport.ts';

const REQUEST_DEADLINE_MS = 15 * SECOND;
/** A call that fails while the API server is up, as at a broken webhook, is better reported than repeated. */
const RETRY_FAILED_CALL_MS = 2 * SECOND;

export interface CallOptions extends Partial<ExchangeOptions> {
  query?: Record<string, string | undefined>;
  body?: object;
  contentType?: string;
  accept?: string;
}

type Named = Location & { name: string };

export class KubeClient {
  private constructor(
    private readonly transport: Transport,
    /** The namespace of the kubeconfig's context, or of the pod. */
    readonly namespace: string,
    private readonly retryForMs: number,
    readonly scope: Scope,
  ) {}

  static fromKubeconfig(paths: string, context = ''): KubeClient {
    const config = loadKubeConfig(paths, context);
    return new KubeClient(new Transport(config), currentNamespace(config), 0, Scope.WHOLE_CLUSTER);
  }

  get config(): KubeConfig {
    return this.transport.config;
  }

  /** The same connections, with calls repeated for this long while the API server is away or busy. */
  withRetries(ms: number): KubeClient {
    return new KubeClient(this.transport, this.namespace, ms, this.scope);
  }

  /** The same connections. To `get`, an object outside the scope does not exist. */
  within(scope: Scope): KubeClient {
    return new KubeClient(this.transport, this.namespace, this.retryForMs, scope);
  }

  get<T extends KubeObject>(
    resource: Resource<T>,
    object: Named,
    options?: Pick<CallOptions, 'deadlineMs' | 'backpressure'>,
  ): Promise<T | undefined> {
    if (!this.scope.covers(object.namespace)) return Promise.resolve(undefined);
    return this.#callFor(resource, 'GET', object, options).catch(ignoreNotFound);
  }

  create<T extends KubeObject>(
    resource: Resource<T>,
    namespace: string,
    body: object,
    query?: CallOptions['query'],
  ): Promise<T> {
    return this.#callFor(resource, 'POST', { namespace }, { body, query });
  }

  /** Fails with 409 unless the object's resourceVersion is still current. */
  update<T extends KubeObject>(resource: Resource<T>, body: T, deadlineMs?: number): Promise<T> {
    return this.#callFor(resource, 'PUT', body.metadata, { body, deadlineMs });
  }

  /** Server-side apply, taking over fields that others have written. */
  apply<T extends KubeObject>(
    resource: Resource<T>,
    body: { metadata: Named },
    fieldManager: string,
  ): Promise<T> {
    return this.#callFor(resource, 'PATCH', body.metadata, {
      query: { fieldManager, force: 'true' },
      contentType: 'application/apply-patch+yaml',
      body,
    });
  }

  /** Fails with 409 unless the object's resourceVersion is still current. */
  replaceStatus<T extends KubeObject>(resource: Resource<T>, { metadata }: T, status: object): Promise<T> {
    return this.call('PATCH', `${pathOf(resource, metadata)}/status`, {
      contentType: 'application/json-patch+json',
      body: [
        { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
        { op: 'add', path: '/status', value: status },
      ],
    });
  }

  /** A JSON merge patch. With a resourceVersion in it, it fails with 409 unless that is still current. */
  patch<T extends KubeObject>(resource: Resource<T>, object: Named, body: object): Promise<T> {
    return this.#callFor(resource, 'PATCH', object, {
      contentType: 'application/merge-patch+json',
      body,
    });
  }

  /** Fails as a patch of the object would for want of a right, and changes nothing. Resolves with the object. */
  checkPatchable<T extends KubeObject>(resource: Resource<T>, object: Named): Promise<T> {
    const options = { query: { dryRun: 'All' }, contentType: 'application/merge-patch+json', body: {} };
    return this.#callFor(resource, 'PATCH', object, options);
  }

  /** Deletes exactly this version of the object, or fails with 409. */
  async delete(resource: Resource, { metadata }: KubeObject): Promise<void> {
    const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
    await this.call('DELETE', pathOf(resource, metadata), { body: { preconditions } }).catch(ignoreNotFound);
  }

  call<T>(method: string, path: string, options: CallOptions = {}): Promise<T> {
    const began = performance.now();
    const pauseAfter = (error: unknown): number | undefined => {
      const isEarly = performance.now() - began < RETRY_FAILED_CALL_MS;
      if (!(isEarly ? isTransient(error) : isOutage(error))) return undefined;
      return (error instanceof KubeError && error.retryAfterMs) || 0;
    };
    return retry(
      { forMs: this.retryForMs, pauseAfter },
      async () => parseReply(await this.send(method, path, options)) as T,
    );
  }

  /** One try. Gives the text of a successful reply. */
  async send(method: string, path: string, options: CallOptions = {}): Promise<string> {
    const reply = await this.transport.send(requestOf(method, path, options));
    const { status: code, headers } = reply;
    const text = reply.body.toString();
    if (code >= 200 && code < 300) return text;
    const status = headers['content-type']?.includes('json') ? (parseReply(text) as Partial<Status>) : {};
    throw new KubeError(method, path, { ...status, code }, retryAfterMs(reply));
  }

  async #callFor<T extends KubeObject>(
    resource: Resource<T>,
    method: string,
    location: Location,
    options: CallOptions = {},
  ): Promise<T> {
    const { conversion } = resource;
    const body = options.body && conversion ? conversion.toStored(options.body) : options.body;
    const object = await this.call<T>(method, pathOf(resource, location), { ...options, body });
    return conversion ? conversion.fromStored(object) : object;
  }
}

function requestOf(method: string, path: string, options: CallOptions): KubeRequest {
  const { query = {}, body, contentType = 'application/json', accept = 'application/json' } = options;
  const parameters = Object.entries(query).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const text = body && jsonOf(body);
  return {
    method,
    path: parameters.length > 0 ? `${path}?${new URLSearchParams(parameters).toString()}` : path,
    headers: { accept, 'content-type': text && contentType },
    body: text,
    deadlineMs: options.deadlineMs ?? REQUEST_DEADLINE_MS,
    signal: options.signal,
    backpressure: options.backpressure,
    stream: options.stream,
  };
}

// The body of an apply is read as YAML, which refuses these characters, or takes them for line breaks.
function jsonOf(body: object): string {
  return JSON.stringify(body).replace(
    /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function parseReply(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new TransportError('EBADREPLY');
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (!hasCode(error, 404)) throw error;
  return undefined;
}
