import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Above 10080, the last of the ports that fetch refuses. Below the ephemeral range, where an outgoing connection
// could take a port before its server has started, or while that restarts.
const FIRST_PORT = 10_200;
const BLOCK_SIZE = 200;
const BLOCKS = 49;

const unused: number[] = [];

/** A free port whose successor is free too, since Vault takes two. No other sandbox is given the same. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = unused.shift();
    if (port === undefined) await claimBlock();
    else if ((await isFree(port)) && (await isFree(port + 1))) return port;
  }
}

/** A block of ports belongs to the process that listens on the first of them. */
async function claimBlock(): Promise<void> {
  const first = FIRST_PORT + BLOCK_SIZE * randomInt(BLOCKS);
  if (!(await listen(first))?.unref()) return;
  for (let port = first + 2; port < first + BLOCK_SIZE; port += 2) unused.push(port);
}

async function isFree(port: number): Promise<boolean> {
  const server = await listen(port);
  if (server) await new Promise((resolve) => server.close(resolve));
  return server !== undefined;
}

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).once('error', () => resolve(undefined));
    server.listen(port, LOOPBACK, () => resolve(server));
  });
}
