import http from 'node:http';
import https from 'node:https';

export interface HttpReply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** No complete reply came. It carries only a code, such as ECONNREFUSED, so it is safe to show. */
export class TransportError extends Error {
  override readonly name = 'TransportError';

  constructor(readonly code: string) {
    super(code);
  }

  static from(error: unknown): TransportError {
    if (error instanceof TransportError) return error;
    return new TransportError((error as NodeJS.ErrnoException).code ?? 'EUNKNOWN');
  }
}

export interface HttpRequest extends https.RequestOptions {
  body?: string;
  /** For the whole exchange, counted from the moment of connecting. */
  deadlineMs: number;
}

export interface HttpResponse extends http.IncomingMessage {
  /** Time that we keep the sender waiting is not held against it: the deadline starts again afterwards. */
  suspendDeadline(wait: Promise<void>): Promise<void>;
}

/** Resolves when the headers are in. Redirects are not followed. */
export function openHttp(url: URL, { body, deadlineMs, ...options }: HttpRequest): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    let response: HttpResponse | undefined;
    const request = (url.protocol === 'https:' ? https : http).request(url, options);
    const expire = (): void => {
      const error = new TransportError('ETIMEDOUT');
      (response ?? request).destroy(error);
      // A request that is still waiting for its socket, as from a proxy, would report nothing until it got one.
      reject(error);
    };
    let deadline = setTimeout(expire, deadlineMs);
    const suspendDeadline = async (wait: Promise<void>): Promise<void> => {
      clearTimeout(deadline);
      await wait;
      if (!request.destroyed) deadline = setTimeout(expire, deadlineMs);
    };
    request.on('response', (message) => resolve((response = Object.assign(message, { suspendDeadline }))));
    request.on('error', (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was being reused, which is no fault of either side.
      const closedWhileIdle = request.reusedSocket && !response && error.code === 'ECONNRESET';
      if (closedWhileIdle && request.method === 'GET') resolve(openHttp(url, { deadlineMs, ...options }));
      else reject(TransportError.from(error));
    });
    request.on('close', () => clearTimeout(deadline));
    request.end(body);
  });
}

/** Hears the size of each chunk. While a promise that it returns is pending, the sender is held back. */
export type Backpressure = (bytes: number) => Promise<void> | undefined;

export interface ReadLimits {
  maxBytes?: number;
  backpressure?: Backpressure;
}

// This listens for events, because an async iterator for each reply costs more processor time.
export function readHttp(
  response: HttpResponse,
  { maxBytes = Infinity, backpressure }: ReadLimits = {},
): Promise<HttpReply> {
  const { statusCode: status = 0, headers } = response;
  const announced = Number(headers['content-length'] ?? 0);
  const chunks: Buffer[] = [];
  let size = 0;
  let held: Promise<unknown> = Promise.resolve();
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      response.destroy();
      reject(TransportError.from(error));
    };
    response.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (Math.max(size, announced) > maxBytes) return fail(new TransportError('ETOOLARGE'));
      chunks.push(chunk);
      const wait = backpressure?.(chunk.length);
      if (wait)
        held = response
          .pause()
          .suspendDeadline(wait)
          .then(() => response.resume(), fail);
    });
    response.on('error', fail);
    // A stream that is paused at its last chunk may end all the same.
    response.on('end', () => void held.then(() => resolve({ status, headers, body: Buffer.concat(chunks) })));
  });
}

/** The Retry-After header, which holds seconds or a date, in milliseconds. */
export function retryAfterMs({ headers }: Pick<HttpReply, 'headers'>): number | undefined {
  const text = headers['retry-after']?.trim();
  if (!text) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? Math.ceil(ms) : undefined;
}
