import { expect, test } from 'vitest';
import { isRolledOut, restartBlockerOf } from './rollouts.ts';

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
  ['Deployment', 'that was paused before', { paused: true }, { ...DONE, updatedReplicas: 0 }, false],
  ['Deployment', 'that was paused afterwards', { paused: true }, DONE, true],
  ['Deployment', 'that is scaled to nothing', { replicas: 0 }, { observedGeneration: 2 }, true],
  ['StatefulSet', 'whose pods are all new', {}, DONE, true],
  ['StatefulSet', 'that waits for its pods to be deleted', {}, { ...DONE, updatedReplicas: 0 }, false],
  ['DaemonSet', 'whose pods are all new', {}, NODES, true],
  ['DaemonSet', 'with an old pod left', {}, { ...NODES, updatedNumberScheduled: 2 }, false],
  ['Rollout', 'that has restarted', { restartAt: AT }, { restartedAt: AT }, true],
  ['Rollout', 'that is restarting', { restartAt: AT }, {}, false],
])('a %s %s', ([kind, , spec, status, isDone]) => {
  expect(isRolledOut({ kind, metadata: { generation: 2 }, spec: { replicas: 2, ...spec }, status })).toBe(
    isDone,
  );
});

const OLD = { ...DONE, updatedReplicas: 0 };
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };

test.for([
  ['Deployment', 'that is rolling', {}, OLD, undefined],
  ['Deployment', 'that is paused', { paused: true }, OLD, 'paused'],
  [
    'Deployment',
    'that is paused, and just patched',
    { paused: true },
    { ...DONE, observedGeneration: 1 },
    'paused',
  ],
  ['Deployment', 'that was paused after its rollout', { paused: true }, DONE, undefined],
  ['Deployment', 'that is paused with no pods', { paused: true, replicas: 0 }, {}, undefined],
  ['StatefulSet', 'with OnDelete', ON_DELETE, OLD, 'OnDelete'],
  ['StatefulSet', 'whose pods were deleted', ON_DELETE, DONE, undefined],
  [
    'StatefulSet',
    'with a partition',
    { updateStrategy: { rollingUpdate: { partition: 1 } } },
    OLD,
    'partition',
  ],
  [
    'StatefulSet',
    'with a partition of 0',
    { updateStrategy: { rollingUpdate: { partition: 0 } } },
    OLD,
    undefined,
  ],
  ['DaemonSet', 'with OnDelete', ON_DELETE, { ...NODES, updatedNumberScheduled: 0 }, 'OnDelete'],
])('what blocks the restart of a %s %s', ([kind, , spec, status, cause]) => {
  const workload = { kind, metadata: { generation: 2 }, spec: { replicas: 2, ...spec }, status };
  expect(restartBlockerOf(workload)).toEqual(cause && expect.stringContaining(cause));
});
