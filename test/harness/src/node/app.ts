import { BUSYBOX } from './images.ts';

/**
 * The spec of a Pod that serves what it sees of a Secret's key `password`: as a variable at /env, and as a mounted
 * file at /file/password. It meets the restricted profile.
 */
export function appSpec({ env, mount }) {
  const script = 'printf %s "$password" >/www/env; exec httpd -f -p 8080 -h /www';
  const container = {
    name: 'app',
    image: BUSYBOX,
    command: ['sh', '-c', script],
    envFrom: env ? [{ secretRef: { name: env } }] : [],
    volumeMounts: [
      { name: 'www', mountPath: '/www' },
      ...(mount ? [{ name: 'file', mountPath: '/www/file' }] : []),
    ],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  return {
    containers: [container],
    volumes: [
      { name: 'www', emptyDir: {} },
      ...(mount ? [{ name: 'file', secret: { secretName: mount } }] : []),
    ],
    securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 0,
  };
}

export async function seenBy({ status }, path) {
  const response = await fetch(`http://${status.podIP}:8080${path}`, { signal: AbortSignal.timeout(2000) });
  return response.text();
}
