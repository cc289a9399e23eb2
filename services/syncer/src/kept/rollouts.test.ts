import { expect, test } from 'vitest';
import { isRolledOut } from './rollouts.ts';

const DONE = {
  observedGeneration: 2,
  replicas: 2,
  updatedReplicas: 2,
  availableReplicas: 2,
  readyReplicas: 2,
};
const NODES = {
  observedGeneration: 2,
  desiredNumberScheduled: 3,
  updatedNumberScheduled: 3,
  numberAvailable: 3,
};
const AT = '2027-01-05T03:00:00Z';

test.for([
  ['Deployment', 'whose pods are all new', {}, DONE, true],
  ['Deployment', 'whose controller has not seen the change', {}, { ...DONE, observedGeneration: 1 }, false],
  ['Deployment', 'with an old pod left', {}, { ...DONE, replicas: 3 }, false],
  ['Deployment', 'whose new pods do not work', {}, { ...DONE, availableReplicas: 1 }, false],
  ['Deployment', 'that is paused', { paused: true }, DONE, false],
  ['Deployment', 'that is scaled to nothing', { replicas: 0 }, { observedGeneration: 2 }, true],
  ['StatefulSet', 'whose pods are all new', {}, DONE, true],
  ['StatefulSet', 'that waits for its pods to be deleted', {}, { ...DONE, updatedReplicas: 0 }, false],
  ['DaemonSet', 'whose pods are all new', {}, NODES, true],
  ['DaemonSet', 'with an old pod left', {}, { ...NODES, updatedNumberScheduled: 2 }, false],
  ['Rollout', 'that has restarted', { restartAt: AT }, { restartedAt: AT }, true],
  ['Rollout', 'that is restarting', { restartAt: AT }, {}, false],
])('a %s %s', ([kind, , spec, status, isDone]) => {
  expect(isRolledOut(kind, { metadata: { generation: 2 }, spec: { replicas: 2, ...spec }, status })).toBe(
    isDone,
  );
});
