import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './until.ts';

const START_TIMEOUT_MS = 90_000;

// Reads "+ pid" and "- pid". When its input ends, which it does however this process dies, it cleans up.
const REAPER = `
trap '' INT TERM HUP
live=' '
while read -r sign pid; do
  if [ "$sign" = + ]; then live="$live$pid "; else live="\${live%% $pid *} \${live#* $pid }"; fi
done
for pid in $live; do kill -9 "$pid"; done
rm -rf "$0" || { sleep 1; rm -rf "$0"; }
`;

export interface Launch {
  /** Also names its log file. */
  name: string;
  file: string;
  args: string[];
  env?: Record<string, string>;
  /** Polled until it gives something truthy. */
  isUp?: () => unknown;
}

/** A program that can be stopped and started again with the same arguments. */
export class Program {
  #child: ChildProcess | undefined;
  #exited: Promise<number | null> = Promise.resolve(null);

  constructor(
    private readonly group: ProcessGroup,
    private readonly launch: Launch,
  ) {}

  get name(): string {
    return this.launch.name;
  }

  get logFile(): string {
    return this.group.file('logs', `${this.name}.log`);
  }

  get log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get running(): boolean {
    return this.#child !== undefined;
  }

  /** Resolves with the exit code when the current run ends. */
  get exited(): Promise<number | null> {
    return this.#exited;
  }

  async start(): Promise<this> {
    const { file, args, env, isUp = (): boolean => true } = this.launch;
    const output = openSync(this.logFile, 'a');
    // None of the user's environment gets through, so nothing here can find their cluster or their Vault.
    const child = (this.#child = spawn(file, args, {
      env: { PATH: process.env['PATH'], HOME: this.group.dir, ...env },
      cwd: this.group.dir,
      stdio: ['ignore', output, output],
      detached: true,
    }));
    closeSync(output);
    this.#exited = this.group.adopt(child).finally(() => (this.#child = undefined));

    await until(`${this.name} is up`, () => !this.running || isUp(), START_TIMEOUT_MS);
    if (!this.running) throw new Error(this.describeExit());
    return this;
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return this.#exited;
  }

  describeExit(): string {
    const lastLines = this.log.trimEnd().split('\n').slice(-15).join('\n');
    return `${this.name} (${this.launch.file}) has exited. Its log ends:\n${lastLines}`;
  }
}

/** Processes and a temporary folder, none of which outlives this process, even if that is killed. */
export class ProcessGroup {
  readonly dir = mkdtempSync(join(tmpdir(), 'freshet-'));
  readonly #children = new Map<ChildProcess, Promise<unknown>>();
  readonly #reaper = spawn('sh', ['-c', REAPER, this.dir], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  readonly #reaped = exitOf(this.#reaper);
  #closed = false;

  constructor() {
    mkdirSync(this.file('logs'));
  }

  get closed(): boolean {
    return this.#closed;
  }

  file(...path: string[]): string {
    return join(this.dir, ...path);
  }

  start(launch: Launch): Promise<Program> {
    return new Program(this, launch).start();
  }

  /** Resolves with the child's exit code, or null if it was killed or could not be started. */
  adopt(child: ChildProcess): Promise<number | null> {
    const exited = exitOf(child);
    if (this.#closed) child.kill('SIGKILL');
    if (this.#closed || child.pid === undefined) return exited;
    this.#reaper.stdin.write(`+ ${child.pid}\n`);
    const forgotten = exited.finally(() => {
      this.#children.delete(child);
      this.#reaper.stdin.write(`- ${child.pid}\n`);
    });
    this.#children.set(child, forgotten);
    return forgotten;
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const child of this.#children.keys()) child.kill('SIGKILL');
    await Promise.all(this.#children.values());
    this.#reaper.stdin.end();
    await this.#reaped;
  }
}

function exitOf(child: ChildProcess): Promise<number | null> {
  return new Promise((resolve) => child.once('exit', resolve).once('error', () => resolve(null)));
}
