import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { CORE } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { describe, expect, test } from 'vitest';
import { currentBuild, releasedBuild } from './builds.ts';
import { countReads, install, readCounts } from './install.ts';
import { RELEASES } from './releases.ts';

const NAMES = Array.from({ length: 20 }, (_, index) => `db-${index}`);

describe.for(RELEASES)('beside $version', ({ commit }) => {
  const old = releasedBuild(commit);

  test('an old and a new syncer share the work, and respect the locks of the other', async () => {
    const { world, t } = await install(old);
    const [, , oldSyncer] = await world.startServices(CORE, {}, old);
    const [newSyncer] = await world.startServices(['syncer']);
    for (const name of NAMES) countReads(t, name);
    await Promise.all(NAMES.map((name) => t.synced(name, fromDriver(name, NEVER))));

    let reads = 1;
    const syncsBy = (syncer) => world.metric('freshet_syncs_total', 'result="changed"', [syncer]);
    // The broker decides who gets a message, so the rounds go on until each syncer has had a good part.
    do {
      reads++;
      await world.requeue({ namespace: t.namespace, backend: 'driver' });
      for (const name of NAMES) await t.holds(name, 'read', String(reads));
    } while (reads < 10 && Math.min(await syncsBy(oldSyncer), await syncsBy(newSyncer)) < NAMES.length);
    await t.settled();
    expect(await syncsBy(oldSyncer)).toBeGreaterThan(0);
    expect(await syncsBy(newSyncer)).toBeGreaterThan(0);
    expect(readCounts(t)).toEqual(Object.fromEntries(NAMES.map((name) => [name, reads])));

    await t.backend('driver', { driver: { url: t.driver.url }, limits: { timeout: '60s' } });
    for (const { name, holder, other } of [
      { name: 'held-by-old', holder: old, other: currentBuild },
      { name: 'held-by-new', holder: currentBuild, other: old },
    ]) {
      await world.stopServices('SIGTERM', ['syncer']);
      await world.startServices(['syncer'], {}, holder);
      t.driver.set(name, { data: { value: 'earlier' } });
      const release = t.driver.hold(name);
      await t.sync(name, fromDriver(name, NEVER));
      await t.read(name, 1);
      t.driver.set(name, { data: { value: 'later' } });
      await world.startServices(['syncer'], {}, other);

      // A write on condition that the key is absent is a try for the lock. The holder's own are renewals.
      let isContended = false;
      world.bus.connection.subscribe(`$KV.FRESHET_LOCKS.${t.namespace}.${name}`, {
        callback(_error, { headers }) {
          isContended ||= headers?.get('Nats-Expected-Last-Subject-Sequence') === '0';
        },
      });
      await until('a request reaches the other syncer', async () => {
        await t.requeue(name);
        return isContended;
      });
      expect(t.driver.readsOf(name)).toHaveLength(1);
      release();
      await t.holds(name, 'value', 'later');
      await t.settled();
      expect(await t.data(name)).toEqual({ value: 'later' });
    }
  });
});
