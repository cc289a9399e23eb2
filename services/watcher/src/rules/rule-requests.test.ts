import { setImmediate } from 'node:timers/promises';
import type { RequeueRule, RequeueTarget } from '@freshet/api';
import type { Bus, DeferredRequest } from '@freshet/bus';
import { type CallOptions, type KubeClient, KubeError, Scope } from '@freshet/kube';
import { createLogger } from '@freshet/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RuleRequests } from './rule-requests.ts';
import { Rules } from './rules.ts';

const log = createLogger('test', 'silent');
const OBJECT = { metadata: { namespace: 'shop', name: 'db', uid: 'db-uid', resourceVersion: '1' } };
const BY_NAME = { namespace: 'shop', name: 'db' };
const WAIT = { timeout: 10_000, interval: 10 };

type Call = 'discovery' | 'list' | 'selector' | 'watch';

/** Two rules with one object each. The API server refuses the given calls for the kind Broken. */
class Install {
  readonly rules: Rules;
  readonly watches = new Set<(error: Error) => void>();
  /** The work stream, by subject. */
  readonly stream = new Map<string, { seq: number; data: Buffer }>();
  readonly woken: string[] = [];
  requests: RuleRequests;
  #seq = 0;
  #sending: Promise<unknown>[] = [];

  constructor(public refusals: Partial<Record<Call, number>>) {
    this.rules = new Rules(this.#kube(), log);
    for (const kind of ['Broken', 'Working']) {
      const name = kind.toLowerCase();
      const spec = { resource: { apiVersion: `${name}.example.org/v1`, kind }, annotation: 'wake' };
      const rule: RequeueRule = { metadata: { name, uid: name, resourceVersion: '1' }, spec };
      this.rules.onRule(name, rule);
      onTestFinished(() => this.rules.onRule(name, undefined));
    }
    this.requests = this.newLeader();
  }

  get deferred(): string[] {
    return [...this.stream.keys()].filter((subject) => subject.includes('.deferred.'));
  }

  newLeader(): RuleRequests {
    const put = (_key: string, send: () => Promise<unknown>): void => void this.#sending.push(send());
    return (this.requests = new RuleRequests(this.#bus(), this.rules, { put }, log));
  }

  async request(target: RequeueTarget): Promise<string[]> {
    const fired: DeferredRequest = { id: `id-${this.#seq++}`, request: { ...target, requestId: 'r' } };
    return (await this.requests.wake(fired)).map(({ kind }) => kind);
  }

  async sweep(): Promise<void> {
    this.requests.sweep();
    while (this.#sending.length > 0) await Promise.all(this.#sending.splice(0));
  }

  async recover(): Promise<void> {
    this.refusals = {};
    await vi.waitUntil(() => this.rules.watches.every((watch) => watch.isCurrentIn()), WAIT);
    await this.sweep();
  }

  #kube(): KubeClient {
    const check = async (call: Call, path: string): Promise<void> => {
      await setImmediate();
      const code = path.includes('broken') && this.refusals[call];
      if (code) throw new KubeError('GET', path, { code });
    };
    const call = async (_method: string, path: string, options?: { query: object }): Promise<object> => {
      const { labelSelector } = (options?.query ?? {}) as { labelSelector?: string };
      await check(options ? (labelSelector ? 'selector' : 'list') : 'discovery', path);
      const resources = ['Broken', 'Working'].map((kind) => ({ kind, name: 'things', namespaced: true }));
      return { resources, metadata: { resourceVersion: '1' }, items: [OBJECT] };
    };
    const send = async (_method: string, path: string, { stream }: CallOptions): Promise<void> => {
      await check('watch', path);
      stream?.onOpen();
      await new Promise((_resolve, fail) => {
        if (path.includes('broken')) this.watches.add(fail);
      });
    };
    return { scope: Scope.WHOLE_CLUSTER, call, send } as unknown as KubeClient;
  }

  #bus(): Bus {
    const ids = new Set<string | undefined>();
    const publish = (subject: string, body: { rule?: string }, options?: { id: string }): Promise<number> => {
      if (body.rule && !ids.has(options?.id)) this.woken.push(body.rule);
      ids.add(options?.id);
      this.stream.set(subject, { seq: ++this.#seq, data: Buffer.from(JSON.stringify(body)) });
      return Promise.resolve(this.#seq);
    };
    const streams = {
      info: () =>
        Promise.resolve({ state: { subjects: Object.fromEntries(this.deferred.map((key) => [key, 1])) } }),
      getMessage: (_stream: string, query: { last_by_subj: string }) =>
        Promise.resolve(this.stream.get(query.last_by_subj)),
      deleteMessage: (_stream: string, seq: number) => {
        for (const [subject, stored] of this.stream) if (stored.seq === seq) this.stream.delete(subject);
        return Promise.resolve();
      },
    };
    return { publish, manager: { streams } } as unknown as Bus;
  }
}

test.for([
  ['discovery', 503],
  ['list', 403],
  ['list', 429],
  ['list', 500],
  ['selector', 403],
  ['selector', 429],
  ['selector', 500],
] as const)('a request stays owed to a rule whose %s gets %i, and to no other', async ([call, code]) => {
  const install = new Install({ [call]: code });
  expect(await install.request(call === 'selector' ? { selector: 'a=b' } : BY_NAME)).toEqual(['Working']);
  await install.sweep();
  expect(install.woken).toEqual(['working']);

  install.newLeader();
  await install.recover();
  expect(install.woken).toEqual(['working', 'broken']);
  expect(install.deferred).toEqual([]);
});

test('behind a broken watch, a known object is woken at once, and a request for an unknown one waits', async () => {
  const install = new Install({});
  await install.recover();
  install.refusals = { list: 500 };
  for (const fail of install.watches) fail(new KubeError('GET', '/', { code: 500 }));
  await vi.waitUntil(() => !install.rules.watches[0]?.isCurrentIn(), WAIT);

  expect(await install.request(BY_NAME)).toEqual(['Broken', 'Working']);
  expect(await install.request({ namespace: 'shop', name: 'new' })).toEqual([]);
  expect(install.deferred).toHaveLength(2);
  await install.recover();
  expect(install.woken.toSorted()).toEqual(['broken', 'working']);
  expect(install.deferred).toEqual([]);
});

test('nothing is stored for a kind that is not served, or for a request about another kind', async () => {
  const absent = new Install({ discovery: 404 });
  await absent.request(BY_NAME);
  const refused = new Install({ discovery: 403 });
  await refused.request({ ...BY_NAME, kind: 'Working' });
  expect([...absent.deferred, ...refused.deferred]).toEqual([]);
});

test('what waits for a broken rule is bounded, leaves room for other namespaces, and goes with the rule', async () => {
  const install = new Install({ discovery: 503 });
  const flood = async (namespace: string): Promise<void> => {
    for (let index = 0; index < 1100; index++) await install.request({ namespace, id: `id-${index}` });
  };
  await flood('noisy');
  await install.request(BY_NAME);
  await install.request(BY_NAME);
  expect(install.deferred).toHaveLength(1001);
  for (const namespace of 'abcde') await flood(namespace);
  expect(install.deferred).toHaveLength(5000);

  install.rules.onRule('broken', undefined);
  await install.sweep();
  expect(install.deferred).toEqual([]);
}, 30_000);
