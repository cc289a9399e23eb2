import { rmSync } from 'node:fs';
import { STREAMS } from '@freshet/bus';
import { CORE } from '@freshet/harness/world';
import { sleep } from '@freshet/runtime';
import { requestsInRedis } from '../redis-client.ts';
import type { Trial } from '../trial.ts';
import { armTimer, withdrawTimers } from './redis.ts';

const everyNode = ({ world }: Trial, act) =>
  Promise.all(world.servers.nats.nodes.map(({ program }) => act(program)));

async function killAll(trial: Trial) {
  await everyNode(trial, (program) => program.stop('SIGKILL'));
  await trial.expectAlarm(CORE, 'nats');
}

/** A cluster is back once it has a leader again. Streams that are missing are for the services to make. */
function jetStreamAnswers(trial: Trial) {
  return trial.until('JetStream answers', async () => {
    const reply = await trial.world.bus.connection.request('$JS.API.INFO', '', { timeout: 1000 });
    return !reply.json().error;
  });
}

async function startAll(trial: Trial) {
  await everyNode(trial, (program) => program.start());
  await jetStreamAnswers(trial);
}

export const NATS_FAULTS = {
  'nats-restarted': (trial: Trial, random) =>
    trial.during('nats-restarted', async () => {
      // So that messages are in flight at every hop.
      await Promise.all([1, 2, 3, 4].map(() => trial.workload.requestQuiet({})));
      await sleep(random.between(0, 400));
      await killAll(trial);
      await sleep(random.between(0, 2000));
      await startAll(trial);
    }),

  // Its sockets stay open.
  'nats-frozen': (trial: Trial) =>
    trial.during('nats-frozen', async () => {
      await everyNode(trial, (program) => program.signal('SIGSTOP'));
      await trial.expectAlarm(CORE, 'nats');
      await everyNode(trial, (program) => program.signal('SIGCONT'));
    }),

  async 'nats-emptied'(trial: Trial) {
    const { world } = trial;
    let heldInRedis;
    await Promise.all([armTimer(trial, 6000), withdrawTimers(trial, 6000)]);
    await trial.during('nats-emptied', async (fault) => {
      await killAll(trial);
      await everyNode(trial, ({ name }) => rmSync(world.sandbox.group.file(name), { recursive: true }));
      // A job whose request had just been passed on needs a moment to go.
      await sleep(1500);
      heldInRedis = await requestsInRedis(world);
      fault.emptied = { at: Date.now(), heldInRedis };
      await startAll(trial);
    });
    // Redis has the only copy of these now, so the next fault of this lane has to wait.
    await trial.until('the timed requests have fired', async () =>
      (await requestsInRedis(world)).every((id) => !heldInRedis.includes(id)),
    );
  },

  async 'nats-leader-lost'(trial: Trial, random) {
    const { bus, servers } = trial.world;
    const { name } = random.pick([STREAMS.work, STREAMS.due, STREAMS.requeue, STREAMS.timers]);
    const leaderOf = async (stream) => (await bus.manager.streams.info(stream)).cluster.leader;
    const leader = await trial.until(`${name} has a leader`, () => leaderOf(name));
    const { program } = servers.nats.nodes.find((node) => node.program.name === leader);
    await trial.during('nats-leader-lost', async () => {
      await program.stop('SIGKILL');
      await trial.until(
        `${name} has another leader`,
        async () => ![undefined, leader].includes(await leaderOf(name)),
      );
      await trial.until(
        'a request is stored',
        async () => (await trial.workload.requestQuiet({})).acknowledged,
      );
      await program.start();
    });
  },

  // The services stay connected, to a server that can store nothing.
  'nats-quorum-lost': (trial: Trial, random) =>
    trial.during('nats-quorum-lost', async () => {
      const lost = random.shuffled(trial.world.servers.nats.nodes).slice(1);
      await Promise.all(lost.map(({ program }) => program.stop('SIGKILL')));
      await Promise.all([
        trial.expectAlarm(['scheduler'], 'requests'),
        trial.expectAlarm(['leader'], 'requests'),
        trial.expectAlarm(['syncer'], 'work'),
      ]);
      await Promise.all(lost.map(({ program }) => program.start()));
      await jetStreamAnswers(trial);
    }),
};
