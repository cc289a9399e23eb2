import { sleep } from '@freshet/runtime';
import type { Trial } from '../trial.ts';

const MAX_CLOCK_ERROR_MS = 3000;

async function kill(trial: Trial, member, kind) {
  const { fleet } = trial;
  await trial.during(kind, () => fleet.stop(member, 'SIGKILL'), { victim: member.name });
  await fleet.start(member.kind);
}

/** A service that cannot finish its work in time, for want of a server, gives up. That is as good as a kill. */
function terminate(trial: Trial, member) {
  return trial.during(`${member.kind}-stopped`, async (fault) => {
    if ((await trial.fleet.stop(member, 'SIGTERM')) !== 0) fault.victim = member.name;
  });
}

/** Calls `strike` as a read by one of these syncers arrives, and before it is answered. */
async function midRead(trial: Trial, syncers, strike) {
  let struck;
  trial.workload.onRead = ({ by, object }) => {
    const syncer = syncers.find(({ name }) => name === by);
    if (syncer) struck ??= [strike(syncer, object)];
  };
  await trial.until('a syncer reads', () => struck);
  trial.workload.onRead = undefined;
  await struck[0];
}

/** Pauses a syncer until another has taken its lock, read a newer value, and written that. */
function pauseUntilOvertaken(trial: Trial, kind, syncer, object, beforeWaking = () => {}) {
  const { fleet, history, workload } = trial;
  const pause = async () => {
    fleet.pause(syncer);
    const { number } = history.reads.findLast((read) => read.object === object);
    await workload.request(object);
    const isOvertaken = () => history.writes.some((write) => write.object === object && write.read > number);
    await trial.until(`another syncer writes ${object}`, async () => {
      // An emptied NATS takes both the work and the request with it.
      if (!isOvertaken() && history.faults.some(({ emptied, end }) => emptied && Date.now() - end < 1000))
        await workload.request(object);
      return isOvertaken();
    });
    beforeWaking();
    fleet.resume(syncer);
  };
  return trial.during(kind, pause, { victim: syncer.name });
}

const leader = (trial: Trial) =>
  trial.until('a watcher leads', async () =>
    (await trial.fleet.leaders()).find(({ env }) => !env.FRESHET_LEASE_NAMESPACE),
  );

/** It wakes believing that it still leads. */
async function pauseLeader(trial: Trial) {
  const watcher = await leader(trial);
  const pause = async () => {
    trial.fleet.pause(watcher);
    await leader(trial);
    trial.fleet.resume(watcher);
  };
  await trial.during('watcher-paused', pause, { victim: watcher.name });
  await trial.until('one of two leaders stands down', async () => (await trial.fleet.leaders()).length < 2);
}

/** A request for now, on the heels of one that fires early, must not take that one's place. */
async function requestSoonAndNow({ workload }: Trial) {
  const { object } = await workload.requestQuiet({ inMs: MAX_CLOCK_ERROR_MS - 500 });
  await sleep(500);
  await workload.request(object);
}

export const SERVICE_FAULTS = {
  // Anywhere from the read to the acknowledgement.
  'syncer-killed': (trial: Trial, random) =>
    midRead(trial, trial.fleet.mortal('syncer'), async (syncer) => {
      await sleep(random.between(0, 200));
      await kill(trial, syncer, 'syncer-killed');
    }),

  // Between the Secret and the status, where both the request and the watcher will want the sync finished.
  async 'syncer-killed-reporting'(trial: Trial) {
    let killed: Promise<void> | undefined;
    const stopLooking = trial.api.intercept(({ url, headers }) => {
      const syncer = trial.fleet.mortal('syncer').find(({ name }) => name === headers['x-process']);
      if (!syncer || !/\/quiet-\d+\/status/.test(url)) return false;
      killed = kill(trial, syncer, 'syncer-killed-reporting');
      return stopLooking();
    });
    await trial.until('a syncer reports', () => killed !== undefined);
    await killed;
  },

  'scheduler-killed': (trial: Trial, random) =>
    kill(trial, random.pick(trial.fleet.mortal('scheduler')), 'scheduler-killed'),

  async 'watcher-killed'(trial: Trial) {
    let watcher = await leader(trial);
    for (; watcher.isElder; watcher = await leader(trial)) await pauseLeader(trial);
    await kill(trial, watcher, 'watcher-killed');
  },

  'syncer-paused-reading': (trial: Trial) =>
    midRead(trial, trial.fleet.awake(['syncer']), (syncer, object) =>
      pauseUntilOvertaken(trial, 'syncer-paused-reading', syncer, object),
    ),

  // Its write has left, so no check of its lock can stop it. Only the API server can.
  async 'syncer-paused-writing'(trial: Trial) {
    let paused: Promise<void> | undefined;
    const stopLooking = trial.api.intercept((request, response) => {
      const object = /\/secrets\/(quiet-\d+)\?/.exec(request.url)?.[1];
      const syncer = trial.fleet.named(request.headers['x-process']);
      if (request.method !== 'PATCH' || !object || !syncer) return false;
      stopLooking();
      paused = pauseUntilOvertaken(trial, 'syncer-paused-writing', syncer, object, () =>
        trial.api.release(request, response),
      );
      return true;
    });
    await trial.until('a syncer writes', () => paused !== undefined);
    await paused;
  },

  'watcher-paused': pauseLeader,

  // With a Lease of its own, the second goes on leading for as long as it runs.
  'two-leaders': (trial: Trial, random) =>
    trial.during('two-leaders', async () => {
      const rival = await trial.fleet.start('watcher', { FRESHET_LEASE_NAMESPACE: trial.tenant.namespace });
      await trial.until('two watchers lead', async () => (await trial.fleet.leaders()).length >= 2);
      await sleep(random.between(3000, 5000));
      await trial.fleet.stop(rival, 'SIGTERM');
    }),

  'rolling-restart': (trial: Trial) =>
    trial.during('rolling-restart', () =>
      Promise.all(
        [...new Set(trial.fleet.members.map(({ kind }) => kind))].map(async (kind) => {
          for (const old of trial.fleet.mortalOfKind(kind)) {
            await trial.fleet.start(kind);
            await terminate(trial, old);
          }
        }),
      ),
    ),

  'syncers-scaled': (trial: Trial, random) =>
    trial.during('syncers-scaled', async () => {
      const { fleet } = trial;
      for (const change of [-1, 3, -3, 1]) {
        await Promise.all(
          change < 0
            ? fleet
                .mortalOfKind('syncer')
                .slice(0, -change)
                .map((syncer) => terminate(trial, syncer))
            : Array.from({ length: change }, () => fleet.start('syncer')),
        );
        await sleep(random.between(500, 1500));
      }
    }),

  'clocks-apart': (trial: Trial, random) =>
    trial.during(
      'clocks-apart',
      async () => {
        const { fleet } = trial;
        const anyError = () => random.between(-MAX_CLOCK_ERROR_MS, MAX_CLOCK_ERROR_MS);
        // The worst case first: requests fire early, and the syncers hold them back for too long.
        const worstError = ({ kind }) =>
          ({ all: MAX_CLOCK_ERROR_MS, scheduler: MAX_CLOCK_ERROR_MS, syncer: -MAX_CLOCK_ERROR_MS })[kind] ??
          anyError();
        for (const errorOf of [worstError, anyError]) {
          for (const member of fleet.members) fleet.setClock(member, errorOf(member));
          await Promise.all([1, 2, 3].map(() => requestSoonAndNow(trial)));
          await sleep(random.between(3000, 5000));
        }
        for (const member of fleet.members) fleet.setClock(member, 0);
      },
      { skewMs: 2 * MAX_CLOCK_ERROR_MS },
    ),
};
