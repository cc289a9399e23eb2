/**
 * A program that makes only the calls that no controller can do without: read, apply the Secret, patch the status.
 * Each message from its parent names a set of servers. It syncs their objects, and replies with the time taken.
 */
import { KubeClient, list, pathOf, SECRET_SYNCS } from '@freshet/kube';
import { mapInOrder } from '@freshet/runtime';
import { applySecret } from './secret.ts';
import { readEntry } from './vault.ts';

async function sync(kube, vault, { apiVersion, kind, metadata: { namespace, name, uid } }) {
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  await applySecret(kube, { namespace, name, ownerReferences }, await readEntry(vault, name));
  const now = new Date().toISOString();
  const ready = {
    type: 'Ready',
    status: 'True',
    reason: 'Synced',
    message: 'Synced',
    lastTransitionTime: now,
  };
  await kube.call('PATCH', `${pathOf(SECRET_SYNCS, { namespace, name })}/status`, {
    contentType: 'application/merge-patch+json',
    body: { status: { observedGeneration: 1, lastSync: now, conditions: [ready] } },
  });
}

async function syncAll({ kubeconfig, vault, atOnce }) {
  const kube = KubeClient.fromKubeconfig(kubeconfig);
  const objects = [];
  await list(kube, { resource: SECRET_SYNCS }, (object) => objects.push(object));

  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  await mapInOrder(atOnce, objects, (object) => sync(kube, vault, object));
  const { user, system } = process.cpuUsage(cpuBefore);
  return { seconds: (performance.now() - began) / 1000, cpu: (user + system) / 1000 / objects.length };
}

process.on('message', (servers) => void syncAll(servers).then((result) => process.send(result)));
