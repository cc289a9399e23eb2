import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CORE, type World } from '@freshet/harness/world';
import type { History } from './history.ts';

const PRELOAD = fileURLToPath(new URL('preload.cjs', import.meta.url));

/** `separate`: two processes of each service. `combined`: two of `freshet all`, beside one separate syncer. */
export type Processes = 'separate' | 'combined';

const LAUNCHES = {
  separate: { first: CORE, others: CORE },
  combined: { first: ['all'], others: ['all', 'syncer'] },
};

export const servicesIn = ({ kind }) => (kind === 'all' ? CORE : [kind]);

/** The lines that its /readyz shows while that check of these services fails. */
export function alarmsOf(member, services: string[], check: string) {
  return servicesIn(member)
    .filter((service) => services.includes(service))
    .map((service) => `[-] ${member.kind === 'all' ? `${service}/` : ''}${check}\n`);
}

/** The running processes. One that ends without having been stopped here is recorded as a crash. */
export class Fleet {
  members = [];
  #started = { all: 0, watcher: 0, scheduler: 0, syncer: 0 };

  constructor(
    private readonly world: World,
    private readonly history: History,
    private readonly env: Record<string, string>,
  ) {}

  /** With `elders`, no fault ends the first process of each service, so that a leak has time to show. */
  async launch(processes: Processes, { elders }) {
    const { first, others } = LAUNCHES[processes];
    const started = await Promise.all([...first, ...others].map((kind) => this.start(kind)));
    for (const member of started.slice(0, first.length)) member.isElder = elders;
  }

  async start(kind, env = {}) {
    // The sandbox counts the same way, so this is also the name of its log.
    const name = `${kind}-${++this.#started[kind]}`;
    const clockFile = this.world.sandbox.group.file(`${name}.clock`);
    const service = await this.world.sandbox.startService(kind, {
      NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`,
      FAULTS_PROCESS: name,
      FAULTS_CLOCK_FILE: clockFile,
      FRESHET_LOG_LEVEL: 'debug',
      ...this.env,
      ...env,
    });
    const member = { ...service, name, env, clockFile, isElder: false, isPaused: false };
    this.members.push(member);
    void service.program.exited.then(() => {
      if (!this.#dismiss(member) || this.world.sandbox.group.closed) return;
      const failure = service.program.describeExit();
      this.history.probes.push({ rule: 'crash', at: Date.now(), expected: `${name} to run`, failure });
    });
    return member;
  }

  /** Resolves with the exit code. */
  stop(member, signal) {
    this.#dismiss(member);
    return member.program.stop(signal);
  }

  pause(member) {
    member.isPaused = true;
    member.program.signal('SIGSTOP');
  }

  resume(member) {
    member.isPaused = false;
    member.program.signal('SIGCONT');
  }

  setClock(member, offsetMs) {
    writeFileSync(member.clockFile, String(offsetMs));
    member.program.signal('SIGUSR2');
  }

  named(name) {
    return this.members.find((member) => member.name === name);
  }

  /** Those that run one of these services, alone or with others, and can answer. */
  awake(services = CORE) {
    return this.members.filter(
      (member) => !member.isPaused && servicesIn(member).some((service) => services.includes(service)),
    );
  }

  mortal(service) {
    return this.awake([service]).filter(({ isElder }) => !isElder);
  }

  /** Unlike `mortal`, it does not take a `freshet all` for a syncer. */
  mortalOfKind(kind) {
    return this.awake().filter((member) => member.kind === kind && !member.isElder);
  }

  async leaders() {
    const watchers = this.awake(['watcher']);
    const leads = await Promise.all(
      watchers.map((watcher) => this.metric(watcher, 'freshet_watcher_leader')),
    );
    return watchers.filter((_watcher, index) => leads[index] === 1);
  }

  async metric(member, name) {
    return Number(new RegExp(`^${name} (.*)$`, 'm').exec((await this.page(member, 'metrics')).text)?.[1]);
  }

  async page({ url }, path) {
    const response = await fetch(`${url}/${path}`, { signal: AbortSignal.timeout(5000) });
    return { status: response.status, text: await response.text() };
  }

  #dismiss(member) {
    const wasMember = this.members.includes(member);
    this.members = this.members.filter((other) => other !== member);
    return wasMember;
  }
}
