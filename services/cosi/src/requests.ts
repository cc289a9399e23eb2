import { createHash } from 'node:crypto';
import { dueRequest, type DueRequest, attributionOf, parseTime, requeueTarget } from '@freshet/api';
import type { Bus } from '@freshet/bus';
import type { Access, Accesses } from './accesses.ts';
import { withRequest } from './steps.ts';
import { concernsAccesses, matching } from './match.ts';

/** One consumer for each driver. The digest keeps apart names that differ only in punctuation. */
export function durableFor(driverName: string): string {
  const digest = createHash('sha256').update(driverName).digest('hex').slice(0, 12);
  return `cosi-${driverName.replace(/[^\w-]/g, '_').slice(0, 63)}-${digest}`;
}

/** Turns a request into grants that are owed, in the state of each match. A slow driver holds up no request. */
export class Requests {
  constructor(
    private readonly bus: Bus,
    private readonly accesses: Accesses,
  ) {}

  async handle(body: object, messageId: string): Promise<void> {
    const request = dueRequest.safeParse(body).data;
    if (!request) return;
    const matches = matching(request, await this.#candidates(request));
    if (matches.length > 0) await this.#owe(request, messageId, matches);
    const data = {
      requestId: request.requestId,
      reason: request.reason,
      requester: request.requester,
      ...requeueTarget.parse(request),
      count: matches.length,
      objects: [],
    };
    await this.bus.emit({ what: 'matched', data });
  }

  // A name or a label may be newer than the cache.
  async #candidates(request: DueRequest): Promise<Access[]> {
    const { namespace, name, selector } = request;
    if (!concernsAccesses(request)) return [];
    if (selector !== undefined) return this.accesses.current(namespace);
    if (name === undefined || namespace === undefined) return this.accesses.cached();
    const access = await this.accesses.read({ namespace, name });
    return access ? [access] : [];
  }

  async #owe(request: DueRequest, key: string, matches: Access[]): Promise<void> {
    // The scheduler's clock may be ahead of this one.
    const at = parseTime(request.at ?? '');
    const owedAt = Math.max(Date.now(), at.ok ? at.value : 0);
    for (const { metadata } of matches) {
      await this.accesses.record(metadata, (state) =>
        state.requests?.some((noted) => noted.key === key)
          ? state
          : withRequest(state, { key, owedAt, attribution: attributionOf(request) }),
      );
    }
  }
}
