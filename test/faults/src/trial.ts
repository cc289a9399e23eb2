import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiProxy } from '@freshet/harness/api-proxy';
import { Tenant } from '@freshet/harness/tenant';
import { World } from '@freshet/harness/world';
import { sleep } from '@freshet/runtime';
import { until } from '@freshet/sandbox';
import { check } from './checker/check.ts';
import { CONVERGENCE_MS } from './checker/deadline.ts';
import { explain } from './checker/explain.ts';
import { type Obligation, obligationsIn } from './checker/obligations.ts';
import { ApiTraffic } from './faults/api-traffic.ts';
import { alarmsOf, Fleet, type Processes } from './fleet.ts';
import { emptyHistory, type Fault, since } from './history.ts';
import { Leases } from './leases.ts';
import { Observer } from './observer.ts';
import { Random } from './random.ts';
import { Workload } from './workload.ts';

/** For a step of a fault, which may have to sit out the faults of the other lanes. */
const TIMEOUT_MS = 90_000;
/** The slowest check takes 15 s, and a service that another lane has crippled may not get to it meanwhile. */
const ALARM_MS = 60_000;

/** `single`: one NATS and one Redis. `replicated`: three NATS servers, and Redis with a replica and Sentinel. */
export type Topology = 'single' | 'replicated';

const LAYOUTS = { single: {}, replicated: { nats: { cluster: true }, redis: { sentinel: true } } };

/** Freshet on real servers, with a workload, and a history of all that happens to it. */
export class Trial {
  readonly history = emptyHistory();
  leases: Leases;
  readonly #roundStarts = [];
  readonly #closing = new AbortController();

  static async start(
    topology: Topology,
    seed: string,
    { elders = false, processes = 'separate' }: { elders?: boolean; processes?: Processes } = {},
  ) {
    const world = await World.start(LAYOUTS[topology]);
    const trial = new Trial(world, await Tenant.create(world), await ApiProxy.start(world), seed);
    await trial.workload.create();
    trial.leases = await Leases.create(world, trial.#closing.signal);
    await trial.fleet.launch(processes, { elders });
    const { objects, reports, writes } = trial.history;
    await trial.until('every object has synced', () =>
      objects.every(({ name, namespace }) =>
        (namespace ? writes : reports).some(({ object }) => object === name),
      ),
    );
    return trial;
  }

  constructor(
    readonly world: World,
    readonly tenant: Tenant,
    proxy: ApiProxy,
    readonly seed: string,
  ) {
    this.random = new Random(seed);
    this.api = new ApiTraffic(proxy);
    this.fleet = new Fleet(world, this.history, { KUBECONFIG: proxy.kubeconfig });
    this.workload = new Workload(tenant, this.history, this.random.stream('backend'));
    this.observer = new Observer(tenant, this.history, this.#closing.signal);
  }

  async close({ keepEvidence = false } = {}) {
    this.#closing.abort();
    if (keepEvidence) {
      const folder = mkdtempSync(join(tmpdir(), 'faults-evidence-'));
      cpSync(this.world.sandbox.group.file('logs'), folder, { recursive: true });
      writeFileSync(
        join(folder, 'history.json'),
        JSON.stringify({ ...this.history, leases: this.leases.history }),
      );
      console.error(`The logs and the whole history are in ${folder}`);
    }
    await this.world.close();
    this.api.close();
    this.tenant.driver.close();
  }

  /** Runs the lanes side by side under the workload, and resolves with how long everything then took to converge. */
  async round<Kind extends string>(
    name: string,
    lanes: Kind[][],
    faults: Record<Kind, (trial: Trial, random: Random) => unknown>,
  ) {
    const random = this.random.stream(name);
    this.world.events.length = 0;
    this.#roundStarts.push(Date.now());
    const calm = new AbortController();
    const traffic = Promise.all([
      this.workload.run(random.stream('requests'), calm.signal),
      this.leases.run(random.stream('leases'), calm.signal),
    ]);
    const inflict = async (lane) => {
      for (const kind of lane) {
        const choices = random.stream(kind);
        await sleep(choices.between(100, 1000));
        await faults[kind](this, choices);
      }
    };
    try {
      await Promise.all(lanes.map(inflict));
    } catch (error) {
      throw new Error(`${error.message}\n${this.#account(check(this.history, Date.now()))}`, {
        cause: error,
      });
    } finally {
      calm.abort();
    }
    const calmSince = Date.now();
    await traffic;
    await this.#converge(calmSince);
    return Date.now() - calmSince;
  }

  /** Throws if the history so far breaks a guarantee. */
  verify(now = Date.now()) {
    const violations = check(this.history, now);
    if (violations.length > 0) throw new Error(this.#account(violations));
  }

  /** Records a fault for as long as `inflict` takes. */
  async during(kind: string, inflict: (fault: Fault) => Promise<unknown>, details = {}) {
    const fault = { kind, start: Date.now(), end: Infinity, ...details };
    this.history.faults.push(fault);
    await inflict(fault);
    fault.end = Date.now();
  }

  /** Polls gently, since most of these probes ask the processes under test. */
  until(what: string, probe, timeoutMs = TIMEOUT_MS) {
    return until(what, async () => (await probe()) || sleep(150), timeoutMs);
  }

  /** Waits until each service of these kinds, or each `leader`, fails that check of /readyz and passes /healthz. */
  expectAlarm(kinds: string[], name: string) {
    const { fleet } = this;
    return this.#probe('health', `[-] ${name} from each ${kinds.join(', ')}`, ALARM_MS, async () => {
      const [members, services] = kinds.includes('leader')
        ? [await fleet.leaders(), ['watcher']]
        : [fleet.awake(kinds), kinds];
      if (members.length === 0) throw new Error('there is none');
      for (const member of members) {
        const { status, text } = await fleet.page(member, 'readyz');
        if (status !== 503 || !alarmsOf(member, services, name).every((line) => text.includes(line)))
          throw new Error(`${member.name} says ${text}`);
        if ((await fleet.page(member, 'healthz')).status !== 200)
          throw new Error(`${member.name} is not live`);
      }
    });
  }

  /** Waits until each of these obligations is met or has missed its deadline, which the checker will report. */
  async caughtUp(isAwaited: (obligation: Obligation) => boolean) {
    const isOpen = ({ metAt, deadline }) => metAt === undefined && Date.now() <= deadline;
    // This process is also the backend and the way to the API server, so it must not pore over a long history.
    const recent = () => since(this.history, this.#roundStarts.at(-2) ?? 0);
    while (obligationsIn(recent()).filter(isAwaited).some(isOpen)) await sleep(500);
  }

  async #converge(calmSince: number) {
    const left = calmSince + CONVERGENCE_MS - Date.now();
    await this.#probe('convergence', 'all to be ready and synced, under one leader', left, async () => {
      for (const member of this.fleet.members) {
        const { status, text } = await this.fleet.page(member, 'readyz');
        if (status !== 200) throw new Error(`${member.name} says ${text}`);
      }
      const leaders = await this.fleet.leaders();
      if (leaders.length !== 1) throw new Error(`${leaders.length} watchers lead`);
      if (this.observer.unsynced().length > 0) throw new Error(this.observer.unsynced().join(', '));
    });
    await this.caughtUp(({ rule, due }) => rule === 'unserved' || due <= calmSince);
  }

  async #probe(rule, expected: string, timeoutMs: number, assert: () => Promise<void>) {
    const attempt = async () => {
      try {
        await assert();
        return true;
      } catch (error) {
        await sleep(200);
        throw error;
      }
    };
    const failure = await until('it', attempt, timeoutMs).then(
      () => undefined,
      ({ message }) => message,
    );
    this.history.probes.push({ rule, at: Date.now(), expected, failure });
  }

  #account(violations) {
    return `Seed ${this.seed}: ${explain(this.history, violations)}`;
  }
}
