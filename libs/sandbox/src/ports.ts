import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

const handedOut = new Set<number>();

/**
 * A free port whose successor is free too, since Vault takes two. It lies below the ephemeral range, where no
 * outgoing connection can take it before its server has started, or while that restarts.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    // Above 10080, the last of the ports that fetch refuses.
    const port = 2 * randomInt(5100, 10_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if ((await isFree(port)) && (await isFree(port + 1))) return port;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}
