import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { filesUnder } from '@freshet/harness/leaks';
import { leasedUsers, RENEW_TOKEN, REVOKE } from '@freshet/harness/leased-users';
import { fromVault, Tenant } from '@freshet/harness/tenant';
import type { World } from '@freshet/harness/world';
import { Informer, SECRETS } from '@freshet/kube';
import { sleep } from '@freshet/runtime';
import { startRedis, until } from '@freshet/sandbox';
import { CONVERGENCE_MS } from './checker/deadline.ts';
import { checkLeases, type LeaseHistory } from './checker/leases.ts';
import type { Fault } from './history.ts';
import type { Random } from './random.ts';

/** Each has a role of its own name. Requests replace the first three, and the last is only ever renewed. */
const LIFETIMES = { 'leased-0': '2h', 'leased-1': '2h', 'leased-2': '2h', renewed: '30s' };
const OBJECTS = Object.keys(LIFETIMES);
const SILENT = { info() {}, warn() {} };

/** Objects with leased users of a Redis that no fault touches, and a record of all that passes to and from Vault. */
export class Leases {
  readonly history: LeaseHistory = { issued: [], revoked: [], written: [] };
  /** Tokens, accessors and lease IDs. */
  readonly #secrets = new Set<string>();
  readonly #proxy = createServer(
    (request, response) => void this.#forward(request, response).catch(() => response.destroy()),
  );
  #users;

  static async create(world: World, closing: AbortSignal) {
    const leases = new Leases(await Tenant.create(world));
    await leases.#create(closing);
    return leases;
  }

  constructor(private readonly tenant: Tenant) {}

  async run(random: Random, signal: AbortSignal) {
    for (; !signal.aborted; await sleep(random.between(500, 2500), signal))
      await this.tenant.requeue(random.pick(OBJECTS.slice(0, -1))).catch(() => {});
  }

  /** Waits for the last revocations, and throws if a rule is broken. */
  async verify(faults: Fault[]) {
    const holds = async () => {
      const live = (await Promise.all(OBJECTS.map((name) => this.#users.leases(name)))).flat();
      const violations = checkLeases(this.history, live, faults);
      if (violations.length > 0) throw new Error(violations.join('\n'));
      return this.history.revoked.length > 0;
    };
    await until('leases are revoked, and none is forgotten', holds, CONVERGENCE_MS, 500);

    const { world } = this.tenant;
    const { group } = world.sandbox;
    const { nats, redis } = world.servers;
    const places = {
      logs: filesUnder(group.file('logs'), /^(all|watcher|scheduler|syncer)/),
      stores: [...nats.nodes, ...redis.nodes]
        .map(({ program }) => filesUnder(group.file(program.name)))
        .join('\n'),
      statuses: JSON.stringify(await world.kube.call('GET', '/apis/freshet.dev/v1/secretsyncs')),
      Events: JSON.stringify(await world.kube.call('GET', '/api/v1/events')),
    };
    for (const [place, content] of Object.entries(places)) {
      if (content === '') throw new Error(`nothing was found to search in the ${place}`);
      if ([...this.#secrets].some((secret) => content.includes(secret)))
        throw new Error(`leaked: a lease ID, a token or an accessor is in the ${place}`);
    }
  }

  async #create(closing: AbortSignal) {
    const { tenant } = this;
    const { world, namespace } = tenant;
    const database = await startRedis(world.sandbox.group, world.sandbox.programs, [], { name: 'database' });
    await once(this.#proxy.listen(0, '127.0.0.1'), 'listening');
    closing.addEventListener('abort', () => {
      this.#proxy.closeAllConnections();
      this.#proxy.close();
      tenant.driver.close();
    });

    this.#users = await leasedUsers(tenant, {}, database);
    await this.#users.useAppRole(
      { token_ttl: '3h' },
      [RENEW_TOKEN, REVOKE],
      `http://127.0.0.1:${this.#proxy.address().port}`,
    );
    for (const [name, default_ttl] of Object.entries(LIFETIMES)) {
      await this.#users.addRole(name, { default_ttl });
      await tenant.sync(
        name,
        fromVault(`${namespace}/creds/${name}`, { lease: { renew: true, revoke: true, revokeAfter: '1s' } }),
      );
    }
    const onChange = (_key, secret) => {
      if (!OBJECTS.includes(secret?.metadata.name)) return;
      const { name: object, resourceVersion } = secret.metadata;
      this.history.written.push({
        object,
        user: atob(secret.data.username),
        version: Number(resourceVersion),
      });
    };
    void new Informer(world.kube, SILENT, {
      resource: SECRETS,
      namespace,
      keep: (secret) => secret,
      onChange,
    }).run(closing);
  }

  async #forward(request, response) {
    const { method, url, headers } = request;
    const body = (await text(request)) || undefined;
    if (url.endsWith('/leases/revoke')) await this.#recordRevocation(JSON.parse(body).lease_id);
    const token = headers['x-vault-token'];
    const reply = await fetch(this.tenant.world.vault.url + url, {
      method,
      body,
      headers: token && { 'x-vault-token': token },
    });
    const answer = await reply.text();
    const { auth, lease_id: id, data } = JSON.parse(answer || '{}');
    for (const secret of [auth?.client_token, auth?.accessor, id?.split('/').at(-1)])
      if (secret) this.#secrets.add(secret);
    if (id && data)
      this.history.issued.push({
        object: url.split('/').at(-1),
        id,
        user: data.username,
        at: Date.now(),
        by: headers['x-process'],
      });
    response.writeHead(reply.status).end(answer);
  }

  async #recordRevocation(id) {
    const target = await this.tenant.get(
      'Secret',
      this.history.issued.find((lease) => lease.id === id).object,
    );
    this.history.revoked.push({
      id,
      version: Number(target.metadata.resourceVersion),
      holds: atob(target.data.username),
    });
  }
}
