import { connect } from 'node:net';
import { freePort, LOOPBACK } from '../ports.ts';
import type { ProcessGroup, Program } from '../process-group.ts';
import type { ProgramPaths } from '../programs/catalogue.ts';

export interface Server {
  url: string;
  port: number;
  program: Program;
}

export async function startNats(
  group: ProcessGroup,
  programs: ProgramPaths,
  extraArgs: string[] = [],
): Promise<Server> {
  const port = await freePort();
  const program = await group.start({
    name: 'nats',
    file: programs['nats-server'],
    args: [
      '--addr',
      LOOPBACK,
      '--port',
      `${port}`,
      '--jetstream',
      '--store_dir',
      group.file('nats'),
      ...extraArgs,
    ],
    isUp: async () => (await firstReply(port, '')).startsWith('INFO'),
  });
  return { url: `nats://${LOOPBACK}:${port}`, port, program };
}

export async function startRedis(
  group: ProcessGroup,
  programs: ProgramPaths,
  extraArgs: string[] = [],
): Promise<Server> {
  const port = await freePort();
  const config = {
    bind: LOOPBACK,
    port: `${port}`,
    dir: group.dir,
    appendonly: 'yes',
    'maxmemory-policy': 'noeviction',
    // Redis wakes a waiting worker only this many times a second, which is how late a timer can be.
    hz: '100',
  };
  const program = await group.start({
    name: 'redis',
    file: programs['redis-server'],
    args: [...Object.entries(config).flatMap(([name, value]) => [`--${name}`, value]), ...extraArgs],
    isUp: async () => /PONG|NOAUTH/.test(await firstReply(port, 'PING\r\n')),
  });
  return { url: `redis://${LOOPBACK}:${port}`, port, program };
}

/** What a server that speaks a text protocol says first. */
export function firstReply(port: number, text: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const socket = connect(port, LOOPBACK).setEncoding('utf8').setTimeout(2000);
    socket.on('error', reject).on('timeout', () => socket.destroy());
    socket.on('close', () => reject(new Error(`no reply on port ${port}`)));
    socket.once('data', (reply: string) => {
      resolve(reply);
      socket.destroy();
    });
    socket.write(text);
  });
}
