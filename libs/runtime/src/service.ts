import type { RequestListener } from 'node:http';
import type { Registry } from 'prom-client';
import type { Logger } from './log.ts';

/** What a service gets from the process that runs it. Other services may run in the same process. */
export interface Service {
  readonly name: string;
  readonly version: string;
  readonly log: Logger;
  /** Shared by the services of the process. */
  readonly metrics: Registry;
  /** Aborts when the service is told to stop. */
  readonly stopping: AbortSignal;
  /** /readyz fails while the check does. */
  readyWhen(name: string, check: () => boolean): void;
  failingChecks(): string[];
  /** Takes the HTTP requests that are not for the probes or the metrics. */
  serve(routes: RequestListener): void;
  /** Steps run in reverse order, so what was started last stops first. */
  onStop(step: () => Promise<unknown>): void;
}

/** The process's side of a service: it keeps what the service has registered. */
export class RunningService implements Service {
  routes: RequestListener | undefined;
  #hasStarted = false;
  readonly #checks = new Map([['running', (): boolean => this.#hasStarted && !this.stopping.aborted]]);
  readonly #stopSteps: (() => Promise<unknown>)[] = [];

  constructor(
    readonly name: string,
    readonly version: string,
    readonly log: Logger,
    readonly metrics: Registry,
    readonly stopping: AbortSignal,
    private readonly begin: (service: Service) => Promise<void>,
  ) {}

  readyWhen(name: string, check: () => boolean): void {
    this.#checks.set(name, check);
  }

  check(): { check: string; passes: boolean }[] {
    return [...this.#checks].map(([check, passes]) => ({ check, passes: passes() }));
  }

  failingChecks(): string[] {
    return this.check().flatMap(({ check, passes }) => (passes ? [] : check));
  }

  serve(routes: RequestListener): void {
    this.routes = routes;
  }

  onStop(step: () => Promise<unknown>): void {
    this.#stopSteps.push(step);
  }

  async start(): Promise<void> {
    await this.begin(this);
    this.#hasStarted = true;
  }

  async stop(): Promise<void> {
    for (const step of this.#stopSteps.toReversed()) await step();
  }
}
