import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { CORE, iso } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';
import { describe, expect, test } from 'vitest';
import { releasedBuild } from './builds.ts';
import { countReads, expireOnce, install, readCounts } from './install.ts';
import { RELEASES } from './releases.ts';
import { timersIn, withRedis } from './stores.ts';

/** Long enough for the old services to be stopped first, also on a busy machine. */
const LEAD_MS = 10_000;

// A timer waits in Redis and in NATS, so one that this build could not read would go unnoticed beside the other.
describe.for(RELEASES)('after $version', ({ commit }) => {
  test.for([
    [
      'Redis',
      ({ bus }) =>
        Promise.all(['FRESHET_TIMED', 'FRESHET_SCHEDULE'].map((name) => bus.manager.streams.delete(name))),
    ],
    ['NATS', (world) => withRedis(world, (redis) => redis.flushall())],
  ])('timers that are left only in %s fire once', async ([store, loseTheOther]) => {
    const old = releasedBuild(commit);
    const { world, t } = await install(old);
    await world.startServices(CORE, {}, old);
    countReads(t, 'timed');
    await t.synced('timed', fromDriver('timed', NEVER));
    const at = Date.now() + LEAD_MS;
    await t.requeue('timed', { at: iso(at) });
    expireOnce(t, 'expiring', LEAD_MS);
    await t.synced('expiring', fromDriver('expiring', NEVER));
    await until('both timers are in Redis', async () => (await timersIn(world)).length === 2);
    await world.stopServices('SIGTERM');
    expect(readCounts(t)).toEqual({ timed: 1, expiring: 1 });

    await loseTheOther(world);
    // The watcher's sweep stands in for a lost sync timer, so it starts only after the one in Redis has fired.
    await world.startServices(['scheduler', 'syncer']);
    if (store === 'Redis') await t.holds('expiring', 'read', '2', 60_000);
    await world.startServices(['watcher']);
    for (const name of ['timed', 'expiring']) await t.holds(name, 'read', '2', 60_000);
    await t.settled();
    expect(readCounts(t)).toEqual({ timed: 2, expiring: 2 });
    expect(t.driver.readsOf('timed')[1].at).toBeGreaterThanOrEqual(at);
  });
});
