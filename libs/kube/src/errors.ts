import { STATUS_CODES } from 'node:http';
import { TransportError } from '@freshet/runtime';

/** The API server's account of a refusal. */
export interface Status {
  code: number;
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string; field?: string }[] };
}

export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly #status: Status;

  /** A webhook's refusal may quote what was written, even in its reason, so only a read's text is repeated. */
  constructor(
    method: string,
    path: string,
    status: Status,
    readonly retryAfterMs?: number,
  ) {
    const explanation = method === 'GET' ? status.message : STATUS_CODES[status.code];
    super(`${method} ${path.split('?')[0]}: ${status.code} ${explanation ?? ''}`.trim());
    this.#status = status;
  }

  get code(): number {
    return this.#status.code;
  }

  get causes(): { reason?: string; field?: string }[] {
    return this.#status.details?.causes ?? [];
  }

  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#status.message ?? '');
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is KubeError {
  return error instanceof KubeError && codes.includes(error.code);
}

export function isTooLarge(error: unknown): boolean {
  if (!(error instanceof KubeError)) return false;
  // The limit of etcd arrives as a 500.
  const isOverEtcdLimit = error.code === 500 && error.mentions(/request is too large|larger than max/);
  return (
    error.code === 413 || isOverEtcdLimit || error.causes.some(({ reason }) => reason === 'FieldValueTooLong')
  );
}

/** The API server was away, overloaded, or has yet to see a rotated token. */
export function isTransient(error: unknown): boolean {
  return (
    error instanceof TransportError || (hasCode(error, 401, 429, 500, 502, 503, 504) && !isTooLarge(error))
  );
}

/** The API server takes no calls at all, as opposed to failing this one. */
export function isOutage(error: unknown): boolean {
  if (error instanceof TransportError) return !['ETIMEDOUT', 'ENOBUFS'].includes(error.code);
  return hasCode(error, 401, 429, 502, 503) && !error.mentions(/webhook/);
}

/** What an operator can do about a failure to list a kind of object. */
export function remedyFor(error: unknown): string | undefined {
  if (hasCode(error, 404)) return 'install the CRDs: freshet crds | kubectl apply -f -';
  if (hasCode(error, 401)) return 'check the credentials in KUBECONFIG';
  if (hasCode(error, 403)) return "grant this right to the service's account";
  return undefined;
}
