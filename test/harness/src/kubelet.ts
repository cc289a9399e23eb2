import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, isListening, writeKubeconfig } from '@freshet/sandbox';

const PROBES = ['startupProbe', 'readinessProbe', 'livenessProbe'];
const SERVER_PORTS = [4222, 6222, 8222, 6379, 26_379];

/** The first replica is on the one loopback address that every system has. */
const ipOf = (ordinal) => `127.0.0.${Number(ordinal) + 1}`;

/**
 * Runs the containers of a workload as local processes, with its command, arguments, variables, files, token and
 * probes. Local programs stand in for the images. Only addresses and the paths of mounts are changed.
 */
export class Kubelet {
  #ports;
  #started = 0;

  constructor(
    readonly machine,
    readonly kube,
    readonly namespace,
  ) {}

  async secret(name) {
    const { data } = await this.#get(`secrets/${name}`);
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]),
    );
  }

  /** Resolves once the probes pass. A StatefulSet's pod takes an `ordinal`, and finds its volumes again. */
  async run(workload, { ordinal, env = {}, probes = PROBES, executable = this.machine.executable } = {}) {
    const { metadata, spec } = workload.spec.template;
    const name = `${workload.metadata.name}-${ordinal ?? ++this.#started}`;
    const pod = {
      name,
      spec,
      probes,
      executable,
      ip: ipOf(ordinal ?? 0),
      folder: this.machine.group.file(metadata.labels['app.kubernetes.io/component'], this.namespace, name),
      ports: { ...(await (this.#ports ??= choosePorts())), 8080: await freePort() },
      hosts: await this.#hosts(),
    };
    mkdirSync(pod.folder, { recursive: true });
    const given = {
      ...(spec.automountServiceAccountToken && { KUBECONFIG: await this.#kubeconfig(pod) }),
      ...env,
    };
    // A container must not read a file while it is being written for the next.
    for (const container of spec.containers)
      for (const { name: volume } of container.volumeMounts ?? [])
        await this.#mount(pod, volume, localizer(pod, container));
    const started = spec.containers.map(async (container) => [
      container.name,
      await this.#start(pod, container, given),
    ]);
    return {
      folder: pod.folder,
      address: (port) => `${pod.ip}:${portOf(pod, port)}`,
      programs: Object.fromEntries(await Promise.all(started)),
    };
  }

  async #start(pod, container, given) {
    const { group, programs } = this.machine;
    const localize = localizer(pod, container);
    const folders = ['nats-server', 'redis-server'].map((program) => dirname(programs[program]));
    const env = {
      PATH: [...folders, process.env.PATH].join(delimiter),
      FRESHET_HTTP_ADDR: `${pod.ip}:${pod.ports[8080]}`,
      ...(await this.#variables(pod, container, localize)),
      ...given,
    };
    const entrypoint = container.command?.map(localize) ?? [process.execPath, pod.executable];
    const [file, ...args] = [...entrypoint, ...(container.args ?? []).map(localize)];
    const passes = async ({ httpGet, tcpSocket, exec }) => {
      if (httpGet) return (await fetch(`http://${pod.ip}:${portOf(pod, httpGet.port)}${httpGet.path}`)).ok;
      if (tcpSocket) return isListening(portOf(pod, tcpSocket.port), pod.ip);
      return promisify(execFile)(exec.command[0], exec.command.slice(1).map(localize), { env });
    };
    const isUp = async () => {
      for (const probe of pod.probes) if (!(await passes(container[probe]))) return false;
      return true;
    };
    return group.start({ name: `${this.namespace}-${pod.name}-${container.name}`, file, args, env, isUp });
  }

  async #variables(pod, container, localize) {
    const values = {};
    const expand = (text) => text.replace(/\$\((\w+)\)/g, (reference, name) => values[name] ?? reference);
    for (const { name, value = '', valueFrom: { secretKeyRef, fieldRef } = {} } of container.env) {
      if (secretKeyRef) values[name] = (await this.secret(secretKeyRef.name))[secretKeyRef.key];
      else
        values[name] = fieldRef ? { 'metadata.name': pod.name }[fieldRef.fieldPath] : localize(expand(value));
      if (values[name] === undefined) throw new Error(`${pod.name} refers to nothing for ${name}`);
    }
    return values;
  }

  async #mount(pod, volume, localize) {
    const folder = join(pod.folder, volume);
    mkdirSync(folder, { recursive: true });
    const { configMap, projected } = pod.spec.volumes?.find(({ name }) => name === volume) ?? {};
    const files = configMap ? (await this.#get(`configmaps/${configMap.name}`)).data : {};
    for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), localize(text));
    for (const { secret } of projected?.sources ?? []) {
      const data = await this.secret(secret.name);
      for (const { key, path } of secret.items) writeFileSync(join(folder, path), data[key]);
    }
  }

  async #kubeconfig({ spec, folder }) {
    const path = `/api/v1/namespaces/${this.namespace}/serviceaccounts/${spec.serviceAccountName}/token`;
    const { status } = await this.kube.call('POST', path, { body: { spec: {} } });
    const access = { ...this.machine.kubernetes, token: status.token };
    return writeKubeconfig(join(folder, 'kubeconfig'), access, this.namespace);
  }

  /** What the cluster's DNS would answer for the pods of the StatefulSets. */
  async #hosts() {
    const [{ items: services }, { items: sets }] = await Promise.all([
      this.#get('services'),
      this.kube.call('GET', `/apis/apps/v1/namespaces/${this.namespace}/statefulsets`),
    ]);
    const hosts = {};
    for (const set of sets) {
      for (let ordinal = 0; ordinal < set.spec.replicas; ordinal++) {
        const pod = `${set.metadata.name}-${ordinal}`;
        const labels = { ...set.spec.template.metadata.labels, 'statefulset.kubernetes.io/pod-name': pod };
        for (const { metadata, spec } of services) {
          if (!Object.entries(spec.selector).every(([key, value]) => labels[key] === value)) continue;
          const host = `${metadata.name}.${this.namespace}.svc`;
          hosts[host] ??= ipOf(ordinal);
          if (spec.clusterIP === 'None' && set.spec.serviceName === metadata.name)
            hosts[`${pod}.${host}`] = ipOf(ordinal);
        }
      }
    }
    return hosts;
  }

  #get(path) {
    return this.kube.call('GET', `/api/v1/namespaces/${this.namespace}/${path}`);
  }
}

async function choosePorts() {
  const ports = {};
  for (const port of SERVER_PORTS) ports[port] = await freePort();
  return ports;
}

function portOf(pod, name) {
  const ports = pod.spec.containers.flatMap((container) => container.ports);
  return pod.ports[ports.find((port) => port.name === name).containerPort];
}

/** Gives a function that turns what a text says of the cluster into what holds on this machine. */
function localizer(pod, { volumeMounts = [] }) {
  const local = {
    ...pod.ports,
    ...pod.hosts,
    ...Object.fromEntries(['0.0.0.0', '* -::*', 'localhost'].map((address) => [address, pod.ip])),
    ...Object.fromEntries(volumeMounts.map(({ name, mountPath }) => [mountPath, join(pod.folder, name)])),
  };
  const words = Object.keys(local).map((word) => word.replace(/[.*]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(?:[\\w.-]+\\.svc|${words.join('|')})(?![\\w-])`, 'g');
  return (text) =>
    text.replace(pattern, (word) => {
      if (!local[word]) throw new Error(`no Service gives ${pod.name} the host ${word}`);
      return local[word];
    });
}
