/** What `npm run soak` runs, once for each setup. */
import { sleep } from '@freshet/runtime';
import { expect, inject, onTestFinished, test } from 'vitest';
import { FAULTS, rounds } from '../schedule.ts';
import { Trial } from '../trial.ts';
import { MIN_SAMPLES, trendsIn } from './growth.ts';
import { summarize } from './summary.ts';
import { takeVitals } from './vitals.ts';

const SAMPLES_A_ROUND = 5;

const { topology, processes, seed, durationMs, without } = inject('soak');
const setup = `${topology} servers, ${processes} processes`;

test(`${setup}, seed ${seed}`, { timeout: 0 }, async () => {
  expect(Object.keys(FAULTS), '--without takes the name of a fault').toEqual(expect.arrayContaining(without));
  const trial = await Trial.start(topology, seed, { elders: true, processes });
  onTestFinished(({ task }) => trial.close({ keepEvidence: task.result.state === 'fail' }));
  const began = Date.now();
  const minutes = () => ((Date.now() - began) / 60_000).toFixed(1);
  const [samples, recoveriesMs] = [[], []];

  for (const planned of rounds(topology, trial.random.stream(topology))) {
    const lanes = planned.map((lane) => lane.filter((kind) => !without.includes(kind)));
    const round = `round ${recoveriesMs.length + 1}`;
    console.log(
      `${minutes()} min, ${setup}, ${round}: ${lanes
        .map((lane) => lane.join(', '))
        .filter(Boolean)
        .join(' | ')}`,
    );
    recoveriesMs.push(await trial.round(`${topology} ${round}`, lanes, FAULTS));
    // The whole history is checked at the end, when the time that takes can delay no service.
    if (trial.history.probes.some(({ failure }) => failure)) break;
    // Between rounds, so that like is compared with like.
    for (let taken = 0; taken < SAMPLES_A_ROUND; taken++) {
      samples.push(await trial.until('the vitals can be taken', () => takeVitals(trial)));
      await sleep(500);
    }
    if (Date.now() - began >= durationMs) break;
  }

  const ended = Date.now();
  const trends = samples.length >= MIN_SAMPLES ? trendsIn(samples) : [];
  const title = `${setup}, seed ${seed}: ${recoveriesMs.length} rounds in ${minutes()} min`;
  console.log(`\n${title}\n${summarize(trial.history, recoveriesMs, trends)}\n`);
  const { issued, revoked } = trial.leases.history;
  console.log(`Leases: ${issued.length} issued, ${new Set(revoked.map(({ id }) => id)).size} revoked`);
  trial.verify(ended);
  await trial.leases.verify(trial.history.faults);
  expect(trends.filter(({ grows }) => grows)).toEqual([]);
});
