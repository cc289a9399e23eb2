import { standInFor } from '@freshet/harness/kinds';
import { Tenant } from '@freshet/harness/tenant';
import { iso, World } from '@freshet/harness/world';
import { onTestFinished } from 'vitest';

/** The kind of another controller, for a RequeueRule to name. */
export const WIDGET = { apiVersion: 'example.org/v1', kind: 'Widget' };

export const VALUES = {
  syncer: { backendAllowCidrs: ['127.0.0.0/8'] },
  rbac: { requeueRuleKinds: [{ apiGroup: 'example.org', resources: ['widgets'] }] },
};

/** Installs a build's chart for the length of one test, with one tenant and no service running. */
export async function install({ chart }) {
  const world = await World.withoutStreams(chart, VALUES, [standInFor(WIDGET)]);
  const t = await Tenant.create(world);
  onTestFinished(() => {
    t.driver.close();
    return world.close();
  });
  return { world, t };
}

/** Makes the driver answer each read of the key with its number, so that a Secret shows which read it holds. */
export function countReads(t: Tenant, key: string, more = {}) {
  t.driver.set(key, () => ({ data: { read: String(t.driver.readsOf(key).length) }, ...more }));
}

/** The number of reads so far, by key. */
export function readCounts({ driver }: Tenant) {
  return Object.fromEntries(driver.reads.map(({ key }) => [key, driver.readsOf(key).length]));
}

/** Like `countReads`, but the first value expires. It falls due after `dueInMs`, at two thirds of its life. */
export function expireOnce(t: Tenant, key: string, dueInMs: number) {
  t.driver.set(key, () => {
    countReads(t, key);
    return { data: { read: '1' }, expiresAt: iso(Date.now() + dueInMs * 1.5) };
  });
}
