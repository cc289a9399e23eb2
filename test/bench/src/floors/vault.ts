import { Agent } from 'node:http';
import { openHttp, readHttp } from '@freshet/runtime';

const agent = new Agent({ keepAlive: true });

/** One read of a KV entry, as a Secret's data. */
export async function readEntry({ url, rootToken }, name) {
  const request = { agent, headers: { 'x-vault-token': rootToken }, deadlineMs: 10_000 };
  const { body } = await readHttp(await openHttp(new URL(`${url}/v1/secret/data/${name}`), request));
  const properties = Object.entries(JSON.parse(body.toString()).data.data);
  return Object.fromEntries(properties.map(([key, value]) => [key, Buffer.from(value).toString('base64')]));
}

export function writeEntry(vault, name, password = crypto.randomUUID()) {
  const data = { username: name, password, host: 'db.example.org' };
  return vault.call('POST', `secret/data/${name}`, { data });
}
