import { MINUTE, type ObjectRef, attributionOf, SECOND, uniteRequests } from '@freshet/api';
import {
  type Bus,
  type DeferredKey,
  deferredKeyOf,
  type DeferredRequest,
  listDeferred,
  publishWake,
  requestsQueuedFor,
  storeDeferred,
  takeDeferred,
} from '@freshet/bus';
import { inGroupsOf, KeyedMutex, type Logger, within } from '@freshet/runtime';
import type { Match } from '../list-by-selector.ts';
import type { Outbox } from '../outbox.ts';
import { Backlog } from './backlog.ts';
import type { RuleMatches, RuleWatch } from './rule-watch.ts';
import type { Rules } from './rules.ts';

const BATCH_SIZE = 128;
/** How long a request's `matched` event waits for one rule. */
const MATCH_TIMEOUT_MS = 5 * SECOND;
/** A former leader may store a request after this one has taken over, so once is not enough. */
const RELOAD_EVERY_MS = MINUTE;

type Ticket = ObjectRef & { kind: string; ticket: number };

/**
 * Turns requests into wake-ups for the objects of RequeueRules. Where a rule cannot tell what a request matches,
 * the request is stored for that rule alone, and matched again once the rule works.
 */
export class RuleRequests {
  /** By the rules' UIDs. */
  readonly #backlogs = new Map<string, Backlog>();
  /** A new wake-up replaces the queued one, so it must have read that one's requests. */
  readonly #mutex = new KeyedMutex();
  #reloadAt = 0;

  constructor(
    private readonly bus: Bus,
    private readonly rules: Pick<Rules, 'watches'>,
    private readonly outbox: Pick<Outbox, 'put'>,
    private readonly log: Logger,
  ) {}

  /** Resolves once every rule's wake-ups are stored, or the request is stored for that rule. */
  async wake(fired: DeferredRequest): Promise<Ticket[]> {
    const tickets = this.rules.watches.map(async (watch) => {
      const { matches, isComplete } = await within(
        MATCH_TIMEOUT_MS,
        'a rule',
        watch.match(fired.request),
      ).catch((error: unknown): RuleMatches => {
        this.log.warn({ error, rule: watch.rule.metadata.name }, 'cannot match a request; deferring it');
        return { matches: [], isComplete: false };
      });
      if (!isComplete) await this.#defer(watch, fired);
      return this.#publish(watch, matches, fired);
    });
    return (await Promise.all(tickets)).flat();
  }

  sweep(): void {
    if (Date.now() >= this.#reloadAt) this.outbox.put('list deferred', () => this.#reload());
    for (const ruleUid of this.#backlogs.keys()) this.#retrySoon(ruleUid);
  }

  async #reload(): Promise<void> {
    for (const key of await listDeferred(this.bus)) this.#backlogOf(key.ruleUid).add(key);
    this.#reloadAt = Date.now() + RELOAD_EVERY_MS;
    for (const ruleUid of this.#backlogs.keys()) this.#retrySoon(ruleUid);
  }

  async #defer({ rule: { metadata } }: RuleWatch, fired: DeferredRequest): Promise<void> {
    const key = deferredKeyOf(metadata.uid, fired);
    if (!this.#backlogOf(key.ruleUid).hasRoomFor(key)) {
      const { requestId, namespace } = fired.request;
      this.log.error(
        { rule: metadata.name, requestId, namespace },
        'too many requests wait for a rule; dropping one',
      );
      return;
    }
    await storeDeferred(this.bus, key, fired);
    this.#backlogOf(key.ruleUid).add(key);
  }

  #retrySoon(ruleUid: string): void {
    this.outbox.put(`deferred ${ruleUid}`, () => this.#retry(ruleUid));
  }

  async #retry(ruleUid: string): Promise<void> {
    const watch = this.rules.watches.find(({ rule }) => rule.metadata.uid === ruleUid);
    const backlog = this.#backlogOf(ruleUid);
    // A selector that is refused costs one call a sweep for each namespace, however many wait.
    const refused = new Set<string>();
    for (const key of backlog.keys()) {
      if (watch && !watch.isCurrentIn(key.namespace)) continue;
      // It is removed first, so that a request which takes its place meanwhile stays in the backlog.
      backlog.delete(key);
      await takeDeferred(this.bus, key, async (deferred) => {
        if (watch) await this.#serve(watch, key, deferred, refused);
      }).catch((error: unknown) => {
        backlog.add(key);
        if (!refused.has(key.namespace))
          this.log.warn({ error, rule: watch?.rule.metadata.name }, 'cannot match a deferred request yet');
        refused.add(key.namespace);
      });
    }
    if (backlog.keys().length === 0) this.#backlogs.delete(ruleUid);
  }

  async #serve(
    watch: RuleWatch,
    { namespace }: DeferredKey,
    deferred: DeferredRequest,
    refused: ReadonlySet<string>,
  ): Promise<void> {
    if (deferred.request.selector !== undefined && refused.has(namespace))
      throw new Error('an earlier selector was refused');
    const { matches, isComplete } = await watch.match(deferred.request);
    if (!isComplete) throw new Error("the rule's objects are not known");
    await this.#publish(watch, matches, deferred);
  }

  async #publish(
    { rule: { metadata, spec } }: RuleWatch,
    matches: readonly Match[],
    { id, request }: DeferredRequest,
  ): Promise<Ticket[]> {
    const notBefore = Date.parse(request.at ?? '') || undefined;
    const publish = async ({ namespace, name, uid }: Match): Promise<Ticket> => {
      const wake = { rule: metadata.name, namespace: namespace || undefined, name, uid, notBefore };
      const key = `${metadata.uid}-${uid}`;
      const ticket = await this.#mutex.run(key, async () => {
        const requests = uniteRequests(await requestsQueuedFor(this.bus, wake), [attributionOf(request)]);
        return publishWake(this.bus, { ...wake, requests }, `${id}-${key}`);
      });
      return { kind: spec.resource.kind, namespace, name, ticket };
    };
    const tickets: Ticket[] = [];
    for (const batch of inGroupsOf(BATCH_SIZE, matches))
      tickets.push(...(await Promise.all(batch.map(publish))));
    return tickets;
  }

  #backlogOf(ruleUid: string): Backlog {
    const backlog = this.#backlogs.get(ruleUid) ?? new Backlog();
    this.#backlogs.set(ruleUid, backlog);
    return backlog;
  }
}
