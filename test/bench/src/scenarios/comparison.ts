import { esoOn, freshetOn, TUNED_FLAGS } from '../comparison/contenders.ts';
import { comparisonOf } from '../comparison/report.ts';
import { playRound } from '../comparison/round.ts';
import { onStage } from '../stage.ts';

function costsOf(what, costOf, { cpuRatio, apiRequests }) {
  const figure = (key, title, more) => ({ title, of: (round) => costOf(round)[key], ...more });
  return [
    figure('cpu', `Processor time for ${what}, with NATS and Redis`, { unit: 'ms', atMost: cpuRatio }),
    figure('clusterCpu', `That of the API server and etcd for ${what}`, { unit: 'ms' }),
    figure('apiRequests', `API requests for ${what}`, { compare: 'none', atMost: apiRequests }),
    figure('vaultRequests', `Vault requests for ${what}`),
  ];
}

/** A target bounds the ratio to a tuned ESO, or with `compare: 'none'` Freshet's own figure. */
const FIGURES = [
  { title: 'First sync of 1,000, from launch', of: (r) => r.firstSync.seconds, unit: 's', atMost: 1 },
  ...costsOf('a first sync', (r) => r.firstSync, { cpuRatio: 2, apiRequests: 4.3 }),
  {
    title: 'One request, until the Secret has changed',
    of: (r) => r.requests.fastest,
    unit: 'ms',
    atMost: 1.25,
  },
  { title: 'The same by annotation', of: (r) => r.requests.byAnnotation, unit: 'ms' },
  { title: 'A rotation of all 1,000', of: (r) => r.rotation, unit: 's', atMost: 1 },
  { title: 'The same with Vault 50 ms away', of: (r) => r.distantRotation, unit: 's', atMost: 1 },
  { title: 'A new object during a rotation', of: (r) => r.newcomer, unit: 's', atMost: 0.2 },
  { title: 'From a restart until a waiting request is served', of: (r) => r.restart.seconds, unit: 's' },
  { title: 'Other Vault reads after that restart', of: (r) => r.restart.otherReads },
  { title: 'Polls made in 30 s, of about 1,000 due', of: (r) => r.poll.count },
  ...costsOf('a poll that finds no change', (r) => r.poll, { cpuRatio: 1.8, apiRequests: 2 }),
  { title: 'Peak memory of its own process', of: (r) => r.memory.own, unit: 'MB', atMost: 1.15 },
  { title: 'The same with NATS and Redis', of: (r) => r.memory.total, unit: 'MB' },
];

const roundOf = (contenderOn) => onStage((stage) => playRound(stage, contenderOn(stage)));

// The contenders take turns, so that a slow spell of the machine falls on both.
export async function* measure(runs, { eso }) {
  for (let run = 1; run <= runs; run++) {
    const rounds = { freshet: await roundOf(freshetOn) };
    if (eso) rounds.tuned = await roundOf((stage) => esoOn(stage, eso, TUNED_FLAGS));
    if (eso && run === runs) rounds.defaults = await roundOf((stage) => esoOn(stage, eso, []));
    yield rounds;
  }
}

export const report = (runs, { eso }) => comparisonOf(FIGURES, runs, eso);
