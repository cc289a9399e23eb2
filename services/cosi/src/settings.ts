import { busSettings } from '@freshet/bus/settings';
import { kubeSettings } from '@freshet/kube/settings';
import { serviceSettings, type Setting } from '@freshet/runtime/settings';

/** Its value is a gRPC target. */
const cosiEndpoint: Setting<string> = {
  env: 'COSI_ENDPOINT',
  placeholder: 'address',
  description: 'Where the COSI driver listens: unix:///path, or tcp://host:port without TLS.',
  fallback: 'unix:///var/lib/cosi/cosi.sock',
  expects: 'unix:///path or tcp://host:port',
  parse(text) {
    const [, path] = /^(?:unix:(?:\/\/)?)?(\/[^/].*)$/.exec(text) ?? [];
    if (path) return `unix:${path}`;
    const [, host, port] = /^(?:tcp:\/\/)?(\[[\da-f:.]+\]|[\w.-]+):(\d+)$/i.exec(text) ?? [];
    return Number(port) > 0 && Number(port) < 65_536 ? `dns:${host}:${port}` : undefined;
  },
};

export const settings = { ...kubeSettings, ...busSettings, cosiEndpoint, ...serviceSettings };
