import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readyOf, type SecretSync } from '@freshet/api';
import { type Sandbox, until } from '@freshet/sandbox';

/** What the examples say where a reader's own values belong. */
const VAULT_ADDRESS = 'https://vault.example:8200';
const VAULT_TOKEN = 'YOUR-VAULT-TOKEN';

/** Fills Vault with what the examples read, applies them, and waits until they are synced. */
export async function applyExamples({ servers: { vault, kubernetes }, executable }: Sandbox): Promise<void> {
  await vault.call('POST', 'secret/data/shop/db', {
    data: { username: 'shop', password: 'first', port: 5432 },
  });
  await vault.call('POST', 'secret/data/team-a/api', { data: { key: 'team-a-key' } });

  const folder = join(dirname(executable), '..', 'deploy', 'examples');
  const manifests = readdirSync(folder)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('\n---\n')
    .replaceAll(VAULT_ADDRESS, vault.url)
    .replaceAll(VAULT_TOKEN, vault.rootToken);
  await kubernetes.kubectl(['apply', '-f', '-'], manifests);

  const allSynced = async (): Promise<boolean> => {
    const { items } = JSON.parse(await kubernetes.kubectl(['get', 'secretsyncs', '-A', '-o', 'json'])) as {
      items: SecretSync[];
    };
    const waiting = items.find(({ status }) => readyOf(status)?.status !== 'True');
    if (waiting)
      throw new Error(`${waiting.metadata.name}: ${readyOf(waiting.status)?.message ?? 'no status'}`);
    return true;
  };
  await until('the examples are synced', allSynced, 60_000);
}
