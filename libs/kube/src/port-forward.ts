import { STATUS_CODES } from 'node:http';
import { Duplex, PassThrough } from 'node:stream';
import type { ObjectRef } from '@freshet/api';
import { TransportError } from '@freshet/runtime';
import { PortForward } from '@kubernetes/client-node/dist/portforward.js';
import type { KubeClient } from './client.ts';
import { KubeError } from './errors.ts';
import { pathOf, PODS } from './resources.ts';

/** The part of the library's WebSocket that is used here. */
interface WebSocket {
  once(event: 'close', listener: () => void): void;
  terminate(): void;
}

/** One connection to a port of a pod, through the API server. */
export async function portForward(kube: KubeClient, pod: ObjectRef, port: number): Promise<Duplex> {
  const [readable, writable] = [new PassThrough(), new PassThrough()];
  const socket = (await new PortForward(kube.config)
    .portForward(pod.namespace, pod.name, [port], readable, null, writable)
    .catch(({ error }: { error?: Error }) => {
      // The library gives the status of a refusal only as text.
      const code = Number(/server response: (\d+)/.exec(error?.message ?? '')?.[1]);
      if (!code) throw TransportError.from(error ?? {});
      throw new KubeError('GET', `${pathOf(PODS, pod)}/portforward`, { code, message: STATUS_CODES[code] });
    })) as WebSocket;
  socket.once('close', () => readable.end());
  return Duplex.from({ readable, writable }).once('close', () => socket.terminate());
}
