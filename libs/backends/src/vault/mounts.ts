import { type Json, SyncFailure } from '@freshet/api';
import { isUnder, type Mount, tidy } from './paths.ts';

/** Which engine serves a key, asked as `vault kv get` does, and once for each mount. */
export class Mounts {
  readonly #known = new Map<string, Mount>();
  readonly #asking = new Map<string, Promise<Mount>>();

  constructor(private readonly ask: (key: string) => Promise<Json>) {}

  async of(key: string): Promise<Mount> {
    const [root = ''] = tidy(key).split('/');
    // A question already under way about a neighbour will most likely answer this one.
    const asking = this.#asking.get(root);
    if (asking) await asking.catch(() => {});
    const known = [...this.#known.values()].find((mount) => isUnder(mount, key));
    if (known) return known;
    return this.#share(root, key);
  }

  /** Asks afresh, since a mount can be upgraded, moved or replaced. */
  async hasChanged(mount: Mount, key: string): Promise<boolean> {
    this.#known.delete(mount.path);
    const current = await this.#lookUp(key);
    return current.path !== mount.path || current.engine !== mount.engine;
  }

  #share(root: string, key: string): Promise<Mount> {
    const answer = this.#lookUp(key).finally(() => this.#asking.delete(root));
    this.#asking.set(root, answer);
    return answer;
  }

  async #lookUp(key: string): Promise<Mount> {
    const data = (await this.ask(key)).get('data');
    const path = data?.get('path')?.text;
    if (!data || !path)
      throw new SyncFailure('InvalidData', "the reply is not Vault's; check the server's address");
    const mount: Mount = { path, engine: engineOf(data) };
    if (isUnder(mount, key)) this.#known.set(path, mount);
    return mount;
  }
}

function engineOf(mount: Json): Mount['engine'] {
  if (!['kv', 'generic'].includes(mount.get('type')?.text ?? '')) return 'other';
  return mount.get('options')?.get('version')?.text === '2' ? 'kv2' : 'kv1';
}
