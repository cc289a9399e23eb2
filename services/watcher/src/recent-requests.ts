import { bookkeepingOf, concernsSecretSyncs, MINUTE, type SecretSync } from '@freshet/api';
import type { FiredRequest } from '@freshet/bus';

/** Longer than any sync can take. */
export const REMEMBER_MS = 5 * MINUTE;
export const REMEMBER_AT_MOST = 10_000;

/**
 * The last request for each id. A request can fire while the read that will first report its id is under
 * way. It then matches nothing, although that read may have begun too early to see what it announces.
 */
export class RecentRequests {
  /** In order of arrival. */
  readonly #last = new Map<string, FiredRequest>();

  add(fired: FiredRequest): void {
    const { id, namespace } = fired.request;
    if (id === undefined || !concernsSecretSyncs(fired.request)) return;
    const key = keyFor(id, namespace);
    if ((this.#last.get(key)?.time ?? 0) > fired.time) return;
    this.#last.delete(key);
    this.#last.set(key, fired);
    for (const [oldest, { time }] of this.#last) {
      if (this.#last.size <= REMEMBER_AT_MOST && time >= fired.time - REMEMBER_MS) break;
      this.#last.delete(oldest);
    }
  }

  /** The requests that name this object, and that fired before its status said so. */
  missedBy({ metadata, status }: SecretSync): FiredRequest[] {
    const { idsSince } = bookkeepingOf(status);
    if (idsSince === undefined) return [];
    return (status?.ids ?? [])
      .flatMap((id) => [keyFor(id), keyFor(id, metadata.namespace)])
      .flatMap((key) => this.#last.get(key) ?? [])
      .filter(({ time }) => time >= idsSince);
  }
}

function keyFor(id: string, namespace = ''): string {
  return `${namespace}/${id}`;
}
