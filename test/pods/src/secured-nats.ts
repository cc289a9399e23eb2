import { readFileSync } from 'node:fs';
import { makeCertificates } from '@freshet/harness/certificates';
import { IMAGES } from './install.ts';

const CONFIG = `
jetstream { store_dir: /data }
tls { cert_file: /etc/nats/cert, key_file: /etc/nats/key, ca_file: /etc/nats/ca, verify: true }
authorization { token: hunter2 }
`;

/** Runs a NATS that insists on a client certificate and a token. Returns the chart's values for it. */
export async function startSecuredNats(cluster, namespace) {
  const files = makeCertificates(cluster.group, 'secured', `DNS:broker.${namespace}`);
  const pems = Object.entries(files).map(([key, file]) => [key, readFileSync(file, 'utf8')]);
  const metadata = { namespace, name: 'broker', labels: { app: 'broker' } };
  const object = (kind, fields) => ({ apiVersion: 'v1', kind, metadata, ...fields });
  const container = {
    name: 'nats',
    image: IMAGES.nats,
    command: ['nats-server', '--config', '/etc/nats/nats.conf'],
    ports: [{ name: 'client', containerPort: 4222 }],
    readinessProbe: { tcpSocket: { port: 'client' }, periodSeconds: 1 },
    volumeMounts: [{ name: 'config', mountPath: '/etc/nats' }],
  };
  await cluster.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    object('ServiceAccount'),
    object('Secret', { stringData: { ...Object.fromEntries(pems), 'nats.conf': CONFIG, token: 'hunter2' } }),
    object('Service', { spec: { selector: metadata.labels, ports: [{ port: 443, targetPort: 'client' }] } }),
    object('Pod', {
      spec: {
        serviceAccountName: 'broker',
        containers: [container],
        volumes: [{ name: 'config', secret: { secretName: 'broker' } }],
      },
    }),
  );
  await cluster.ready(namespace, 1);
  const refs = ['ca', 'cert', 'key', 'token'].map((key) => [key, { name: 'broker', key }]);
  return { external: { url: `tls://broker.${namespace}:443`, ...Object.fromEntries(refs) } };
}
