import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CORE, type World } from '@freshet/harness/world';
import type { History } from './history.ts';

const PRELOAD = fileURLToPath(new URL('preload.cjs', import.meta.url));

/** The running services. One that ends without having been stopped here is recorded as a crash. */
export class Fleet {
  members = [];
  #started = { watcher: 0, scheduler: 0, syncer: 0 };

  constructor(
    private readonly world: World,
    private readonly history: History,
    private readonly env: Record<string, string>,
  ) {}

  /** Two of each. With `elders`, no fault ends the first of each, so that a leak has time to show. */
  async launch({ elders }) {
    const [first] = await Promise.all([1, 2].map(() => Promise.all(CORE.map((kind) => this.start(kind)))));
    for (const member of first) member.isElder = elders;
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

  /** Those that can answer. */
  awake(kinds = CORE) {
    return this.members.filter(({ kind, isPaused }) => kinds.includes(kind) && !isPaused);
  }

  mortal(kind) {
    return this.awake([kind]).filter(({ isElder }) => !isElder);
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
