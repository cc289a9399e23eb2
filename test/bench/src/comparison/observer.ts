import { readyOf } from '@freshet/api';
import { resourceOf } from '@freshet/harness/world';
import { SECRETS } from '@freshet/kube';
import { until } from '@freshet/sandbox';
import { watchObjects } from '../secret-watch.ts';
import { TIMEOUT_MS } from '../stage.ts';

/** Notes when each Secret got its password and each object became Ready, as a client of the API server sees it. */
export class Observer {
  #secrets = new Map();
  #readyAt = new Map();
  #stops = [];

  static async start(world, type) {
    const observer = new Observer();
    observer.#stops = await Promise.all([
      watchObjects(world, { resource: SECRETS }, (secret) => observer.#onSecret(secret)),
      watchObjects(world, { resource: resourceOf(type) }, (object) => observer.#onObject(object)),
    ]);
    return observer;
  }

  close() {
    for (const stop of this.#stops) stop();
  }

  countHolding(objects, password) {
    return objects.filter(({ name }) => this.#secrets.get(name)?.password === password).length;
  }

  /** Resolves with the time at which the last of the objects' Secrets got the password. */
  async allHold(objects, password) {
    const areWritten = () => this.countHolding(objects, password) === objects.length;
    await until(`${objects.length} Secrets hold the new password`, areWritten, TIMEOUT_MS);
    return Math.max(...objects.map(({ name }) => this.#secrets.get(name).at));
  }

  /** Resolves with the time at which the last of the objects became Ready. */
  async allReady(objects) {
    const areReady = () => objects.every(({ name }) => this.#readyAt.has(name));
    await until(`${objects.length} objects are Ready`, areReady, TIMEOUT_MS);
    return Math.max(...objects.map(({ name }) => this.#readyAt.get(name)));
  }

  #onSecret({ metadata: { name }, data }) {
    const password = Buffer.from(data?.password ?? '', 'base64').toString();
    if (this.#secrets.get(name)?.password !== password)
      this.#secrets.set(name, { password, at: performance.now() });
  }

  #onObject({ metadata: { name }, status }) {
    if (readyOf(status)?.status === 'True' && !this.#readyAt.has(name))
      this.#readyAt.set(name, performance.now());
  }
}
