import { onTestFinished } from 'vitest';
import { FAULTS, SHORT_RUN } from './schedule.ts';
import { type Topology, Trial } from './trial.ts';

export async function shortRun(topology: Topology) {
  const trial = await Trial.start(topology, process.env.FAULTS_SEED ?? '1');
  onTestFinished(({ task }) => trial.close({ keepEvidence: task.result.state === 'fail' }));
  await trial.round('short', SHORT_RUN[topology], FAULTS);
  trial.verify();
  await trial.leases.verify(trial.history.faults);
  return trial;
}

/** The faults that a topology was to suffer, and has no record of. */
export function missedFaults({ history }: Trial, topology: Topology) {
  return SHORT_RUN[topology].flat().filter((kind) => !history.faults.some((fault) => fault.kind === kind));
}
