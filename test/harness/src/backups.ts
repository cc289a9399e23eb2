import { until } from '@freshet/sandbox';

/** Takes a copy of a tenant's objects, each given as its kind and name, in the order in which they are to be restored. */
export async function backUp(t, ...names) {
  const objects = await Promise.all(names.map(([kind, name]) => t.get(kind, name)));
  return {
    /** Deletes what exists, and creates it anew as a backup tool does: with no UID, owner, status or field manager. */
    async restore() {
      for (const [kind, name] of names.toReversed()) {
        // The garbage collector may have been first.
        await t.remove(kind, name).catch(() => {});
        await until(`${name} has gone`, async () => !(await t.get(kind, name)), 30_000);
      }
      for (const { apiVersion, kind, metadata, spec, type, data } of objects) {
        const { name, annotations, labels } = metadata;
        const path = `/api${kind === 'Secret' ? '' : 's'}/${apiVersion}/namespaces/${t.namespace}/${kind.toLowerCase()}s`;
        const body = { apiVersion, kind, metadata: { name, annotations, labels }, spec, type, data };
        await t.world.kube.call('POST', path, { body });
      }
    },
  };
}
