import { MINUTE, SECOND } from '@freshet/api';
import { createLogger, TransportError } from '@freshet/runtime';
import { ManualClock } from '@freshet/runtime/manual-clock';
import { expect, test } from 'vitest';
import { Election } from './election.ts';
import { KubeError } from './errors.ts';
import { LEASE_CALL_TIMEOUT_MS, type LeaseLock } from './lease-lock.ts';
import type { Lease } from './resources.ts';

class Cluster {
  readonly clock = new ManualClock();
  readonly watchers = new Set<(lease: Lease) => void>();
  lease: Lease | undefined;
  /** Each `+name` and `-name` of a candidate that began or ended its work, with the second at which it did. */
  readonly history: string[] = [];

  store(spec: Lease['spec']): Lease {
    const resourceVersion = String(Number(this.lease?.metadata.resourceVersion ?? 0) + 1);
    const lease = (this.lease = { metadata: { name: 'lease', uid: 'u', resourceVersion }, spec });
    for (const watcher of this.watchers) watcher(lease);
    return lease;
  }

  record(what: string): void {
    this.history.push(`${what} ${this.clock.monotonic() / SECOND}`);
  }
}

/** One process, with its own way to the API server. */
class Candidate implements LeaseLock {
  readonly election: Election;
  readonly stop = new AbortController();
  readonly calls: string[] = [];
  /** A call takes effect at once, and its reply takes this long. That is the worst case for the margins. */
  latencyMs = 0;
  isCutOff = false;
  isWatchDead = false;
  isEligible = true;
  endingTakesMs = 0;

  constructor(
    private readonly cluster: Cluster,
    name: string,
    settings: Partial<Pick<Candidate, 'latencyMs' | 'isWatchDead' | 'endingTakesMs'>> = {},
  ) {
    Object.assign(this, settings);
    const end = async (): Promise<void> => {
      await cluster.clock.sleep(this.endingTakesMs);
      cluster.record(`-${name}`);
    };
    this.election = new Election(createLogger('test', 'silent'), {
      lock: this,
      clock: cluster.clock,
      eligible: () => this.isEligible,
      lead: () => {
        cluster.record(`+${name}`);
        return { end };
      },
    });
    void this.election.run(this.stop.signal);
  }

  read(): Promise<Lease | undefined> {
    return this.#call('read', () => this.cluster.lease);
  }

  write(current: Lease | undefined, spec: Lease['spec']): Promise<Lease> {
    return this.#call('write', () => {
      if (current !== this.cluster.lease) throw new KubeError('PUT', '/lease', { code: 409 });
      return this.cluster.store(spec);
    });
  }

  watch(onChange: (lease: Lease) => void, signal: AbortSignal): void {
    if (this.isWatchDead) return;
    this.cluster.watchers.add(onChange);
    signal.addEventListener('abort', () => this.cluster.watchers.delete(onChange));
  }

  async #call<T>(verb: string, act: () => T): Promise<T> {
    this.calls.push(verb);
    const reply = this.isCutOff ? undefined : { value: act() };
    const latencyMs = reply ? this.latencyMs : Infinity;
    await this.cluster.clock.sleep(Math.min(latencyMs, LEASE_CALL_TIMEOUT_MS));
    if (!reply || latencyMs > LEASE_CALL_TIMEOUT_MS) throw new TransportError('ETIMEDOUT');
    return reply.value;
  }
}

/** `a` leads from second 0, and `b` is on standby from second 1. */
async function twoCandidates(settings = {}): Promise<{ cluster: Cluster; a: Candidate; b: Candidate }> {
  const cluster = new Cluster();
  const a = new Candidate(cluster, 'a');
  await cluster.clock.advance(SECOND);
  const b = new Candidate(cluster, 'b', settings);
  await cluster.clock.advance();
  return { cluster, a, b };
}

test.for([2500, 5500])('the Lease is taken and kept where each call takes %i ms', async (latencyMs) => {
  const cluster = new Cluster();
  const candidates = ['a', 'b'].map((name) => new Candidate(cluster, name, { latencyMs }));
  await cluster.clock.advance(5 * MINUTE);
  expect(cluster.history).toEqual([`+a ${(2 * latencyMs) / SECOND}`]);
  expect(candidates.map(({ election }) => election.healthy)).toEqual([true, true]);
});

test('a leader whose calls hang steps down 3 s before a standby takes over', async () => {
  const { cluster, a } = await twoCandidates();
  await cluster.clock.advance(5 * SECOND);
  a.isCutOff = true;
  await cluster.clock.advance(MINUTE);
  expect(cluster.history).toEqual(['+a 0', '-a 17', '+b 20']);
  expect(a.election.healthy).toBe(false);

  a.isCutOff = false;
  await cluster.clock.advance(MINUTE);
  expect([a.election.healthy, cluster.history.length]).toEqual([true, 3]);
});

test('a renewal whose reply is lost does not cost the leader its place', async () => {
  const { cluster, a } = await twoCandidates();
  a.latencyMs = MINUTE;
  await cluster.clock.advance(5 * SECOND);
  a.latencyMs = 0;
  await cluster.clock.advance(MINUTE);
  expect(a.calls.filter((verb) => verb === 'read')).toHaveLength(1 + 1);
  expect(cluster.history).toEqual(['+a 0']);
});

test('an idle minute costs the leader 12 writes, and a standby nothing but its watch', async () => {
  const { cluster, a, b } = await twoCandidates();
  for (const { calls } of [a, b]) calls.length = 0;
  await cluster.clock.advance(MINUTE);
  expect([a.calls, b.calls, cluster.watchers.size]).toEqual([Array(12).fill('write'), [], 1]);
});

test('a leader that is stopped hands over at once, and one that is no longer eligible within 2 s', async () => {
  const { cluster, a, b } = await twoCandidates();
  a.stop.abort();
  await cluster.clock.advance();
  const c = new Candidate(cluster, 'c');
  b.isEligible = false;
  await cluster.clock.advance(MINUTE);
  expect(cluster.history).toEqual(['+a 0', '-a 1', '+b 1', '-b 3', '+c 3']);
  expect([c.election.leading, cluster.watchers.size]).toEqual([true, 0]);
});

test('behind a dead watch, a standby neither takes a live Lease nor misses an expired one', async () => {
  const { cluster, a } = await twoCandidates({ isWatchDead: true });
  await cluster.clock.advance(MINUTE);
  a.isCutOff = true;
  await cluster.clock.advance(MINUTE);
  expect(cluster.history).toEqual(['+a 0', '-a 72', '+b 76']);
});

test('a Lease is honoured for as long as its holder says, as earlier releases write 10 s', async () => {
  const cluster = new Cluster();
  cluster.store({ holderIdentity: 'earlier', leaseDurationSeconds: 10, leaseTransitions: 4 });
  const candidate = new Candidate(cluster, 'a');
  await cluster.clock.advance(MINUTE);
  expect([cluster.history, candidate.election.leading]).toEqual([['+a 10'], true]);
  expect(cluster.lease?.spec).toMatchObject({ leaseDurationSeconds: 15, leaseTransitions: 5 });
});

test('a process leads again only after its earlier work has ended', async () => {
  const cluster = new Cluster();
  const a = new Candidate(cluster, 'a', { endingTakesMs: 8 * SECOND });
  await cluster.clock.advance(SECOND);
  a.isCutOff = true;
  await cluster.clock.advance(12 * SECOND);
  a.isCutOff = false;
  await cluster.clock.advance(MINUTE);
  expect(cluster.history).toEqual(['+a 0', '-a 20', '+a 20']);
});
