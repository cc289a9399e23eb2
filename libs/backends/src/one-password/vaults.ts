import { MINUTE, quote, SyncFailure } from '@freshet/api';
import type { Backpressure } from '@freshet/runtime';
import { renewing } from '../renewing.ts';
import { type Connect, type Vault, VaultUnreadable } from './connect.ts';

/** `renewing` asks again after two thirds of this, so a vault that was renamed is noticed within ten minutes. */
const LIFE_MS = 15 * MINUTE;

export type WithVaults = <T>(
  backpressure: Backpressure,
  search: (vaultIds: string[]) => Promise<T>,
) => Promise<T>;

/**
 * Runs searches on the ids of the named vaults, which are looked up once for many reads. The list of vaults can be
 * long, so it is charged to the job that asks for it.
 */
export function vaultsNamed(connect: Connect, names: readonly string[]): WithVaults {
  const lookUp = async (backpressure: Backpressure): Promise<{ ids: string[]; expiration: Date }> => {
    const vaults = await connect.vaults(backpressure);
    return { ids: names.map((name) => idAmong(vaults, name)), expiration: new Date(Date.now() + LIFE_MS) };
  };
  let known = renewing(lookUp);

  return async (backpressure, search) => {
    try {
      return await search((await known.get(backpressure)).ids);
    } catch (error) {
      if (!(error instanceof VaultUnreadable)) throw error;
      // A vault that was deleted and made again has a new id.
      known = renewing(lookUp);
      return search((await known.get(backpressure)).ids);
    }
  };
}

function idAmong(vaults: readonly Vault[], wanted: string): string {
  if (vaults.some(({ id }) => id === wanted)) return wanted;
  const [vault, rival] = vaults.filter(({ name }) => name === wanted);
  if (!vault) {
    const problem = `the vault ${quote(wanted)} does not exist, or the token may not read it`;
    throw new SyncFailure('Denied', `${problem}; correct vaults, or issue a token that includes it`);
  }
  if (rival)
    throw new SyncFailure('InvalidData', `several vaults are named ${quote(wanted)}; give its id in vaults`);
  return vault.id;
}
