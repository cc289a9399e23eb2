import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { natsAddress, quote } from '@freshet/api';
import { Bus } from '@freshet/bus';
import { busSettings } from '@freshet/bus/settings';
import { authenticatorFor } from '@freshet/client/access';
import { hasCode, KubeClient } from '@freshet/kube';
import { readSettings, TransportError } from '@freshet/runtime';
import type { ConnectionOptions } from 'nats';
import type { Access } from './access.ts';
import { openTunnel } from './tunnel.ts';
import { fileIn, textIn } from './workload-settings.ts';
import { findWorkloads, servicesOf, type Workload } from './workloads.ts';

const NATS_PORT = 4222;

/** Connects to the install's NATS as its scheduler does, but through the API server. */
export async function connectToInstall({ kubeconfig, context, install }: Access): Promise<Bus> {
  const kube = KubeClient.fromKubeconfig(kubeconfig, context);
  const scheduler = await findScheduler(kube, install);
  const { natsCredsFile, natsCaFile, natsCertFile, natsKeyFile, ...texts } = busSettings;
  const given = new Map(
    await Promise.all(
      Object.values(texts).map(
        async (setting) => [setting.env, await textIn(kube, scheduler, setting)] as const,
      ),
    ),
  );
  const values = readSettings(texts, ({ env }) => given.get(env));
  // These stay in memory, so that a command that is killed leaves no key behind.
  const [creds, ca, cert, key] = await Promise.all(
    [natsCredsFile, natsCaFile, natsCertFile, natsKeyFile].map((file) => fileIn(kube, scheduler, file)),
  );

  const addresses = values.natsUrl.map(({ hostname, port }) => ({
    namespace: scheduler.namespace,
    host: hostname,
    port: Number(port || NATS_PORT),
  }));
  const trust = {
    checkServerIdentity: certifiedAsAny(addresses.map(({ host }) => host)),
    allowPartialTrustChain: Boolean(ca),
  };
  const options: ConnectionOptions = {
    // The other servers of a NATS cluster announce addresses that mean nothing here.
    ignoreClusterUpdates: true,
    ...(creds && { authenticator: authenticatorFor(creds) }),
    ...((natsAddress(values.natsUrl).tls ?? ca ?? cert) && { tls: { ca, cert, key, ...trust } }),
  };

  const tunnel = await openTunnel(kube, addresses);
  const url = new URL(`nats://127.0.0.1:${tunnel.port}`);
  const { username = '', password = '' } = values.natsUrl.find((each) => each.username) ?? {};
  if (!creds) Object.assign(url, { username, password });
  try {
    const bus = await Bus.connect({ ...values, natsUrl: [url] }, 'cli', options);
    void bus.connection.closed().then(() => tunnel.close());
    return bus;
  } catch (error) {
    tunnel.close();
    throw error;
  }
}

/** Why `connectToInstall` failed. A refusal is the usual case for a tenant, so it is put in few words. */
export function whyNot(error: Error): string {
  if (error instanceof TransportError) return `the API server does not answer (${error.code})`;
  if (!hasCode(error, 403)) return error.message;
  if (error.message.includes('/portforward')) return 'you may not forward a port to its pods';
  return error.message.includes('/secrets/')
    ? 'you may not read its credentials'
    : "you may not see the install's workloads";
}

/** Every install has one, and it has all of the settings for NATS. `install` is NAMESPACE[/RELEASE], or empty. */
async function findScheduler(kube: KubeClient, install: string): Promise<Workload> {
  const [namespace, release] = install.split('/');
  const schedulers = (await findWorkloads(kube, namespace || undefined)).filter(
    (workload) => servicesOf(workload).includes('scheduler') && (!release || workload.release === release),
  );
  const installs = new Set(
    schedulers.map((each) => [each.namespace, each.release].filter(Boolean).join('/')),
  );
  if (installs.size > 1)
    throw new Error(`there are several installs: give --install ${[...installs].join(' or ')}`);
  if (!schedulers[0]) throw new Error(`no install was found${install && ` in ${quote(install)}`}`);
  return schedulers[0];
}

/** The certificate is checked against the servers' names in the cluster, since it cannot know of the tunnel. */
function certifiedAsAny(hosts: string[]): (host: string, certificate: PeerCertificate) => Error | undefined {
  return (_host, certificate) => {
    const errors = hosts.map((host) => checkServerIdentity(host, certificate));
    return errors.includes(undefined) ? undefined : errors[0];
  };
}
