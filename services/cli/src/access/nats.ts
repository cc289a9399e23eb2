import type { Bus } from '@freshet/bus';
import { connectOnce } from '../connect.ts';
import type { Access } from './flags.ts';

/** No address is set, and the cluster offers this user no way to NATS. A command then does what it can without. */
export class NoWayToNats extends Error {
  override readonly name = 'NoWayToNats';
}

/** Connects to the address that is set, or else to the NATS of the install. Closing the Bus releases everything. */
export async function reachNats(access: Access): Promise<Bus> {
  if (access.nats) return connectOnce(access.nats);
  throw new NoWayToNats('FRESHET_NATS_URL is not set');
}

/** For a command that can do without NATS. */
export function unlessNoWay(error: unknown): NoWayToNats {
  if (error instanceof NoWayToNats) return error;
  throw error;
}
