import { randomUUID } from 'node:crypto';
import { freePort, LOOPBACK } from '../ports.ts';
import type { ProcessGroup } from '../process-group.ts';
import type { ProgramPaths } from '../programs/catalogue.ts';
import type { Server } from './stores.ts';

export interface Vault extends Server {
  rootToken: string;
  /** Calls the API as root. `path` follows /v1/. */
  call(method: string, path: string, body?: object): Promise<unknown>;
}

/** A dev server: unsealed, in memory, with KV version 2 at secret/. */
export async function startVault(group: ProcessGroup, programs: ProgramPaths): Promise<Vault> {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const rootToken = randomUUID();

  const call = async (method: string, path: string, body?: object): Promise<unknown> => {
    const headers = { 'x-vault-token': rootToken };
    const response = await fetch(`${url}/v1/${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Vault answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? (JSON.parse(text) as unknown) : undefined;
  };

  const program = await group.start({
    name: 'vault',
    file: programs.vault,
    args: ['server', '-dev', '-dev-no-store-token', `-dev-listen-address=${LOOPBACK}:${port}`],
    env: { VAULT_DEV_ROOT_TOKEN_ID: rootToken },
    // The KV engine takes a moment longer than the server.
    isUp: () => call('GET', 'secret/config'),
  });
  return { url, port, program, rootToken, call };
}
