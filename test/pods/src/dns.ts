import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';

const NAME = /^(?:(?<pod>[^.]+)\.)?(?<service>[^.]+)\.(?<namespace>[^.]+)\.svc\.cluster\.local$/;
const NO_SUCH_NAME = 3;

/** Answers for Services and for the Pods of headless ones, as a cluster's DNS does. Resolves with its socket. */
export async function startDns(kube, address) {
  const socket = createSocket('udp4');
  const answer = async (message, client) => {
    const { id, questions } = packet.decode(message);
    const [{ name, type }] = questions;
    const found = await addressesOf(kube, name).catch(() => []);
    const flags =
      packet.AUTHORITATIVE_ANSWER | packet.RECURSION_AVAILABLE | (found.length > 0 ? 0 : NO_SUCH_NAME);
    const answers = type === 'A' ? found.map((data) => ({ name, type, data })) : [];
    socket.send(
      packet.encode({ type: 'response', id, flags, questions, answers }),
      client.port,
      client.address,
    );
  };
  // A reply may come after the socket has been closed.
  socket.on('message', (message, client) => void answer(message, client).catch(() => {}));
  await once(socket.bind(53, address), 'listening');
  return socket;
}

async function addressesOf(kube, name) {
  const { pod, service, namespace } = NAME.exec(name)?.groups ?? {};
  if (!service) return [];
  const { spec } = await kube.call('GET', `/api/v1/namespaces/${namespace}/services/${service}`);
  if (spec.clusterIP !== 'None') return pod ? [] : [spec.clusterIP];
  const { items } = await kube.call(
    'GET',
    `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
    {
      query: { labelSelector: `kubernetes.io/service-name=${service}` },
    },
  );
  return items
    .flatMap(({ endpoints }) => endpoints ?? [])
    .filter(({ hostname, conditions }) => conditions.ready && hostname === (pod ?? hostname))
    .flatMap(({ addresses }) => addresses);
}
