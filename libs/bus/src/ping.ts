import { hostname } from 'node:os';
import { SECOND } from '@freshet/api';
import type { Service } from '@freshet/runtime';
import { ErrorCode, type NatsConnection, NatsError, RequestStrategy } from 'nats';
import * as z from 'zod';
import { decode } from './delivery.ts';

const PING_SUBJECT = 'freshet.ping';
/** Nobody knows how many will answer, so the caller listens for this long. */
const LISTEN_MS = SECOND;

const presence = z.object({
  kind: z.string(),
  version: z.string(),
  /** In a cluster, the pod's name. */
  host: z.string(),
  pid: z.int(),
  /** The checks of /readyz that fail. */
  failing: z.array(z.string()),
});

/** A running service's account of itself. */
export type Presence = z.infer<typeof presence>;

/** A gateway whose NATS user may only produce is refused the subscription, and stays silent. */
export function answerPings(connection: NatsConnection, service: Service): void {
  connection.subscribe(PING_SUBJECT, {
    callback(error, message) {
      if (error) return;
      const { name: kind, version } = service;
      const answer: Presence = {
        kind,
        version,
        host: hostname(),
        pid: process.pid,
        failing: service.failingChecks(),
      };
      message.respond(JSON.stringify(answer));
    },
  });
}

/** The services that are connected to this NATS. */
export async function pingServices(connection: NatsConnection): Promise<Presence[]> {
  const present: Presence[] = [];
  try {
    const options = { strategy: RequestStrategy.Timer, maxWait: LISTEN_MS, noMux: true };
    for await (const { data } of await connection.requestMany(PING_SUBJECT, '', options)) {
      const answer = decode(presence, data);
      if (answer) present.push(answer);
    }
  } catch (error) {
    if (!(error instanceof NatsError) || error.code !== ErrorCode.NoResponders.valueOf()) throw error;
  }
  return present;
}
