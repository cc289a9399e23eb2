import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Bus } from '@freshet/bus';
import { busSettings } from '@freshet/bus/settings';
import { customResourceDefinitions } from '@freshet/crds';
import { KubeClient, pathOf } from '@freshet/kube';
import { readSettings } from '@freshet/runtime';
import { ProcessGroup, Sandbox, startAws, until } from '@freshet/sandbox';
import { CHART, Release } from './release.ts';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const EXECUTABLE = `${ROOT}dist/freshet.js`;
export const CORE = ['watcher', 'scheduler', 'syncer'];

export const iso = (ms) => new Date(ms).toISOString();

/** Runs the built command to its end. */
export function runFreshet(args, env, executable = EXECUTABLE, input = '') {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [executable, ...args],
      { env: { HOME: '/nonexistent', ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ).stdin.end(input);
  });
}

export const resourceOf = ({ apiVersion, kind }) => ({
  apiVersion,
  plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`,
});

/** Real servers with the built command on top. */
export class World {
  events = [];
  services = [];
  /** Set in a world that the chart has installed. */
  release;
  #aws;

  /** `layout` may hold the sandbox's options for `kubernetes`, `nats` and `redis`. `settings` are for the world's own connection. */
  static async start(layout = {}, settings = {}) {
    return (await World.#launch(new ProcessGroup(), layout, settings)).#withStreams();
  }

  static async #launch(group, layout, settings = {}) {
    const options = { executable: EXECUTABLE, crds: customResourceDefinitions(), progress() {} };
    const sandbox = await Sandbox.start(group, { ...options, kubernetes: { saveCpu: true }, ...layout });
    const bus = await Bus.connect(
      readSettings(busSettings, ({ env }) => settings[env] ?? sandbox.env[env]),
      'test',
    );
    return new World(sandbox, bus);
  }

  /**
   * Helm installs the chart in the namespace `freshet`. NATS, Redis and the services run as its workloads say, each
   * service under its own account.
   */
  static async fromChart(values = {}, otherCrds = []) {
    return (await World.withoutStreams(CHART, values, otherCrds)).#withStreams();
  }

  /** Installs that chart, and leaves it to the first service to create the streams. */
  static async withoutStreams(chart, values, otherCrds) {
    const group = new ProcessGroup();
    let release;
    const install = async (kubernetes, programs) => {
      release = new Release({ group, programs, kubernetes, executable: EXECUTABLE }, 'freshet', chart);
      for (const crd of otherCrds) await kubernetes.kubectl(['create', '-f', '-'], JSON.stringify(crd));
      await release.install(values);
      return release.startStores();
    };
    return Object.assign(await World.#launch(group, { install }), { release });
  }

  constructor(
    readonly sandbox: Sandbox,
    readonly bus: Bus,
  ) {
    this.servers = sandbox.servers;
    this.vault = sandbox.servers.vault;
    this.kube = KubeClient.fromKubeconfig(sandbox.env.KUBECONFIG).withRetries(10_000);
    bus.connection.subscribe('freshet.events.>', {
      callback: (_error, message) => this.events.push({ subject: message.subject, ...message.json() }),
    });
  }

  async #withStreams() {
    await until('the streams exist', () => this.bus.ensureStreams().then(() => true), 60_000);
    return this;
  }

  async close() {
    await this.bus.close();
    await this.sandbox.group.close();
  }

  /** An AWS emulator, started at its first use. */
  aws() {
    return (this.#aws ??= startAws(this.sandbox.group));
  }

  async startServices(kinds = CORE, env = {}, options = {}) {
    const started = await Promise.all(
      kinds.map((kind) =>
        (this.release ?? this.sandbox).startService(kind, { FRESHET_LOG_LEVEL: 'trace', ...env }, options),
      ),
    );
    this.services.push(...started);
    return started;
  }

  running(kinds = [...CORE, 'all']) {
    return this.services.filter(({ kind, program }) => kinds.includes(kind) && program.running);
  }

  stopServices(signal, kinds?) {
    return Promise.all(this.running(kinds).map(({ program }) => program.stop(signal)));
  }

  /** The sum of a metric's series whose lines hold the text, over the running services. */
  async metric(name, text = '', services = this.running()) {
    const pages = await Promise.all(services.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()));
    const lines = pages.flatMap((page) => page.split('\n'));
    const series = lines.filter((line) => line.split(/[ {]/)[0] === name && line.includes(text));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  kubectl(args, input) {
    return this.servers.kubernetes.kubectl(args, input);
  }

  freshet(args, env = {}, { executable, input } = {}) {
    return runFreshet(args, { ...this.sandbox.env, ...env }, executable, input);
  }

  apply(object, fieldManager = 'test') {
    return this.kube.call('PATCH', pathOf(resourceOf(object), object.metadata), {
      query: { fieldManager, force: 'true', fieldValidation: 'Strict' },
      contentType: 'application/apply-patch+yaml',
      body: object,
    });
  }

  patch(object, body) {
    const path = pathOf(resourceOf(object), object.metadata);
    return this.kube.call('PATCH', path, { contentType: 'application/merge-patch+json', body });
  }

  get(object) {
    return this.kube.get(resourceOf(object), object.metadata);
  }

  remove(object) {
    return this.kube.call('DELETE', pathOf(resourceOf(object), object.metadata));
  }

  /** A plain NATS request, as a producer in any language would send it. */
  async requeue(message) {
    const body = typeof message === 'string' || Buffer.isBuffer(message) ? message : JSON.stringify(message);
    const reply = (await this.bus.connection.request('freshet.requeue', body, { timeout: 5000 })).json();
    if (!reply.seq) throw new Error(`not stored: ${JSON.stringify(reply)}`);
  }
}
