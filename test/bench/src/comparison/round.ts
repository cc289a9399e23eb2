import { Tenant } from '@freshet/harness/tenant';
import { sleep } from '@freshet/runtime';
import { until } from '@freshet/sandbox';
import { writeEntry } from '../floors/vault.ts';
import { apiRequests, cpuMilliseconds, peakMegabytes } from '../resources.ts';
import { inParallel, numbered, TIMEOUT_MS } from '../stage.ts';
import { median, sum } from '../statistics.ts';
import { Observer } from './observer.ts';
import { VaultProxy } from './vault-proxy.ts';

const OBJECTS = numbered(1000).map((name, index) => ({ namespace: `team-${index % 50}`, name }));
const NEWCOMER = { namespace: 'team-new', name: 'newcomer' };
const NEWCOMER_AFTER_MS = 3000;
const SAMPLES = 40;
const SAMPLES_APART_MS = 150;
const DISTANT_VAULT_MS = 50;
const POLL_INTERVAL_SECONDS = 30;
/** The most processor time in a second that counts as idle. Servers use some even when they have no work. */
const IDLE_CPU_MS = 150;

const cpuOf = (programs) => sum(programs.map(cpuMilliseconds));

/** Leases and health checks add a few thousandths to a count for each object, so it is given to a tenth. */
const toTenth = (value) => Math.round(value * 10) / 10;

function costOfEach(before, after, count) {
  const each = (key) => (after[key] - before[key]) / count;
  return {
    cpu: each('cpu'),
    clusterCpu: each('clusterCpu'),
    apiRequests: toTenth(each('apiRequests')),
    vaultRequests: toTenth(each('vaultRequests')),
  };
}

/** The work that every contender is given, in the same order and by the same code. */
class Round {
  /** The contender's process, once it has been launched. */
  #program;

  constructor(
    readonly world,
    readonly contender,
    readonly vault: VaultProxy,
  ) {}

  async play() {
    await this.#install();
    const password = await this.#rotate(OBJECTS);
    await this.#apply(OBJECTS);
    this.observer = await Observer.start(this.world, this.contender.type);
    try {
      const firstSync = await this.#firstSync(password);
      const requests = await this.#singleRequests();
      const rotation = await this.#rotation(0);
      const distantRotation = await this.#rotation(DISTANT_VAULT_MS);
      const newcomer = await this.#newcomer();
      const peaks = [this.#peakMemory()];
      const restart = await this.#restart();
      const poll = await this.#polls();
      peaks.push(this.#peakMemory());
      const highest = (key) => Math.max(...peaks.map((peak) => peak[key]));
      const memory = { own: highest('own'), total: highest('total') };
      return { firstSync, requests, rotation, distantRotation, newcomer, restart, poll, memory };
    } finally {
      this.observer.close();
    }
  }

  async #install() {
    const { world } = this;
    // The garbage collector would follow Freshet's objects from the start, and ESO's only once it had found their kind.
    await world.servers.controllerManager.stop();
    const names = new Set(['platform', ...[...OBJECTS, NEWCOMER].map(({ namespace }) => namespace)]);
    const tenants = [...names].map((name) => new Tenant(world, name));
    await inParallel(tenants, ({ namespaceObject }) => world.apply(namespaceObject));
    const { appRole } = await tenants[0].appRole('secret/*', { token_ttl: '1h' });
    const secretRef = { namespace: 'platform', ...appRole.secretRef };
    await this.contender.install(this.vault.url, { ...appRole, secretRef });
  }

  async #firstSync(password) {
    await this.#idle();
    const before = await this.#usage();
    const began = performance.now();
    this.#program = await this.contender.start();
    const ends = [await this.observer.allHold(OBJECTS, password), await this.observer.allReady(OBJECTS)];
    await this.#idle();
    return {
      seconds: (Math.max(...ends) - began) / 1000,
      ...costOfEach(before, await this.#usage(), OBJECTS.length),
    };
  }

  /** Each sample has an object of its own, and the two ways to ask take turns. */
  async #singleRequests() {
    const times = { request: [], annotate: [] };
    for (const [index, object] of OBJECTS.slice(0, 2 * SAMPLES).entries()) {
      const way = index % 2 === 0 ? 'request' : 'annotate';
      const password = await this.#rotate([object]);
      await sleep(SAMPLES_APART_MS);
      times[way].push(await this.#time([object], password, () => this.contender[way](object)));
    }
    return { fastest: median(times.request), byAnnotation: median(times.annotate) };
  }

  async #rotation(delayMs) {
    const password = await this.#rotate(OBJECTS);
    this.vault.delayMs = delayMs;
    const ms = await this.#time(OBJECTS, password, () => this.contender.requestAll(OBJECTS));
    await this.#idle();
    this.vault.delayMs = 0;
    return ms / 1000;
  }

  async #newcomer() {
    const password = await this.#rotate([...OBJECTS, NEWCOMER]);
    const due = performance.now() + NEWCOMER_AFTER_MS;
    // On a fast machine, the rotation could be over by that time.
    const isDue = () =>
      performance.now() >= due || this.observer.countHolding(OBJECTS, password) >= OBJECTS.length / 2;
    const [ms] = await Promise.all([
      until('the rotation is under way', isDue, TIMEOUT_MS, 25).then(() =>
        this.#time([NEWCOMER], password, () => this.#apply([NEWCOMER])),
      ),
      this.#time(OBJECTS, password, () => this.contender.requestAll(OBJECTS)),
    ]);
    await this.#idle();
    return ms / 1000;
  }

  async #restart() {
    const [object] = OBJECTS;
    await this.#program.stop('SIGTERM');
    const password = await this.#rotate([object]);
    await this.contender.annotate(object);
    const from = this.vault.reads.length;
    const ms = await this.#time([object], password, () => this.#program.start());
    await this.#idle();
    return { seconds: ms / 1000, otherReads: this.vault.reads.length - from - 1 };
  }

  /** The span is one whole interval, so that it holds the pauses between polls as well as the polls. */
  async #polls() {
    const { reads } = this.vault;
    const from = reads.length;
    await this.#apply(OBJECTS, `${POLL_INTERVAL_SECONDS}s`);
    // An entry's first read may be for the change of the spec. Its second is a poll.
    const arePolled = () => {
      const counts = new Map();
      for (const name of reads.slice(from)) counts.set(name, (counts.get(name) ?? 0) + 1);
      return OBJECTS.every(({ name }) => counts.get(name) >= 2);
    };
    await until('every object has been polled', arePolled, TIMEOUT_MS);

    const before = await this.#usage();
    await sleep(POLL_INTERVAL_SECONDS * 1000);
    const after = await this.#usage();
    const count = after.reads - before.reads;
    return { count, ...costOfEach(before, after, count) };
  }

  #apply(objects, interval = '1h') {
    const { type, specOf } = this.contender;
    return inParallel(objects, (metadata) =>
      this.world.apply({ ...type, metadata, spec: specOf(metadata.name, interval) }),
    );
  }

  /** Gives the objects' entries in Vault a new password, and returns it. */
  async #rotate(objects) {
    const password = crypto.randomUUID();
    await inParallel(objects, ({ name }) => writeEntry(this.world.vault, name, password));
    return password;
  }

  /** Milliseconds from the start of the action until the objects' Secrets hold the password. */
  async #time(objects, password, act) {
    const began = performance.now();
    await act();
    return (await this.observer.allHold(objects, password)) - began;
  }

  /** Statuses and Events follow the Secrets. They are part of a step's cost, and must not slow the next step. */
  #idle() {
    const programs = [...this.#ownPrograms, ...this.#clusterPrograms];
    const isIdle = async () => {
      const before = cpuOf(programs);
      await sleep(1000);
      return cpuOf(programs) - before <= IDLE_CPU_MS;
    };
    return until('the contender and the API server are idle', isIdle, TIMEOUT_MS, 0);
  }

  async #usage() {
    return {
      apiRequests: await apiRequests(this.world.kube),
      vaultRequests: this.vault.requests,
      reads: this.vault.reads.length,
      cpu: cpuOf(this.#ownPrograms),
      clusterCpu: cpuOf(this.#clusterPrograms),
    };
  }

  #peakMemory() {
    return { own: peakMegabytes(this.#program), total: sum(this.#ownPrograms.map(peakMegabytes)) };
  }

  get #ownPrograms() {
    return [...(this.#program ? [this.#program] : []), ...this.contender.dependencies];
  }

  get #clusterPrograms() {
    const { apiServer, etcd } = this.world.servers.kubernetes;
    return [apiServer, etcd];
  }
}

export async function playRound({ world }, contender) {
  const vault = await VaultProxy.start(world.vault);
  try {
    return await new Round(world, contender, vault).play();
  } finally {
    vault.close();
  }
}
