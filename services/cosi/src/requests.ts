import { createHash } from 'node:crypto';
import { DUE_STREAM, dueRequest, type DueRequest, parseTime, requeueTarget } from '@freshet/api';
import { type Bus, decode } from '@freshet/bus';
import type { Access, Accesses } from './accesses.ts';
import { withRequest } from './agenda.ts';
import { concernsAccesses, matching } from './match.ts';

/** One consumer for each driver. The digest keeps apart names that differ only in punctuation. */
export function durableFor(driverName: string): string {
  return `cosi-${driverName.replace(/[^\w-]/g, '_').slice(0, 63)}-${digest(driverName)}`;
}

/** Turns a request into grants that are owed, in the state of each match. A slow driver holds up no request. */
export class Requests {
  constructor(
    private readonly bus: Bus,
    private readonly accesses: Accesses,
  ) {}

  async handle(body: object): Promise<void> {
    const request = dueRequest.safeParse(body).data;
    if (!request) return;
    const matches = matching(request, await this.#candidates(request));
    if (matches.length > 0) await this.#owe(request, matches);
    const data = {
      requestId: request.requestId,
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

  async #owe(request: DueRequest, matches: Access[]): Promise<void> {
    const key = keyOfRequest(request);
    const { state: stream } = await this.bus.manager.streams.info(DUE_STREAM);
    const head = Math.max(0, Date.parse(stream.last_ts));
    // The scheduler's clock may be ahead of this one.
    const at = parseTime(request.at ?? '');
    const owedAt = Math.max(Date.now(), at.ok ? at.value : 0);

    for (const { metadata } of matches) {
      await this.accesses.record(metadata, async (state) => {
        const noted = state.requests?.find((each) => each.key === key);
        const isNew =
          !noted || (await this.#wasSentAfter(noted.head, key, stream.first_seq, stream.last_seq));
        return isNew ? withRequest(state, { key, head, owedAt }) : state;
      });
    }
  }

  /** A producer may use one requestId again, so only the stream can tell that from a second delivery. */
  async #wasSentAfter(time: number, key: string, first: number, last: number): Promise<boolean> {
    for (let seq = last; seq >= Math.max(first, 1); seq--) {
      const stored = await this.bus.manager.streams.getMessage(DUE_STREAM, { seq });
      if (stored.time.getTime() <= time) break;
      const request = decode(dueRequest, stored.data);
      if (request && keyOfRequest(request) === key) return true;
    }
    return false;
  }
}

function keyOfRequest(request: DueRequest): string {
  return digest(JSON.stringify(request));
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
