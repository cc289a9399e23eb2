import { expect, test } from 'vitest';
import { decide } from './decide.ts';

const NOW = Date.UTC(2027, 0, 5);
const HOUR = 3_600_000;

function decision({
  lane = 'changed',
  hints,
  internal,
  reason = 'Synced',
  suspend,
  annotations,
  expiresAt,
  ...rest
}) {
  const status = {
    expiresAt,
    conditions: [{ type: 'Ready', reason }],
    internal: { attempt: NOW - HOUR, ...internal },
  };
  return decide({
    sync: { metadata: { annotations }, spec: { suspend }, status },
    work: { lane, id: { seq: 10, time: NOW }, ...hints },
    changes: [],
    sourcesGiveTheSame: false,
    now: NOW,
    ...rest,
  });
}

const sync = (trigger) => ({ action: 'sync', trigger });
const wait = (ms) => ({ action: 'wait', ms });
const [nothing, followUp] = [{ action: 'nothing' }, { action: 'follow up' }];
const requeueAt = (time) => ({ 'freshet.dev/requeue-at': new Date(time).toISOString() });
const SYNCED = { reason: 'Synced', message: '' };
const lifted = (suspension, internal) => ({
  changes: ['policy', 'suspension'],
  reason: 'Suspended',
  internal: { ...internal, suspension: { by: 'b', ...suspension } },
});

test.for([
  ['a nudge with no change', {}, nothing],
  ['a new spec', { changes: ['spec', 'drift'] }, sync('spec')],
  ['a request', { lane: 'requested' }, sync('request')],
  [
    'a request that is delivered twice',
    { lane: 'requested', internal: { served: { seq: 10, time: NOW } } },
    nothing,
  ],
  [
    'a request that a later one has covered',
    { lane: 'requested', internal: { served: { seq: 11, time: NOW } } },
    nothing,
  ],
  [
    'a request from a recreated stream',
    { lane: 'requested', internal: { served: { seq: 99, time: NOW - 1 } } },
    sync('request'),
  ],
  ['a request ahead of this clock', { lane: 'requested', hints: { notBefore: NOW + 2000 } }, wait(2000)],
  ['a request just after a read', { lane: 'requested', internal: { attempt: NOW - 1 } }, sync('request')],
  [
    'a burst just after a read',
    { lane: 'requested', hints: { burst: true }, internal: { attempt: NOW - 300 } },
    wait(700),
  ],
  ['a timer on time', { lane: 'due', internal: { planned: NOW } }, sync('schedule')],
  ['a timer after a failure', { lane: 'due', reason: 'Denied', internal: { planned: NOW } }, sync('retry')],
  ['a timer a moment early', { lane: 'due', internal: { planned: NOW + 1 } }, wait(1)],
  [
    'a timer within a second of the last read',
    { lane: 'due', internal: { attempt: NOW, planned: NOW } },
    wait(1000),
  ],
  ['a stale timer', { lane: 'due', internal: { planned: NOW + HOUR } }, nothing],
  ['a requeue-at to come', { changes: ['reschedule'], annotations: requeueAt(NOW + HOUR) }, followUp],
  [
    'a requeue-at since the last read',
    { changes: ['reschedule'], annotations: requeueAt(NOW - 1) },
    sync('schedule'),
  ],
  ['a requeue-at before the last read', { annotations: requeueAt(NOW - 2 * HOUR) }, nothing],
  ['a source with new values', { changes: ['source'] }, sync('source')],
  ['a source with new labels', { changes: ['source'], sourcesGiveTheSame: true }, followUp],
  [
    'a source that is back as it was',
    { changes: ['source'], sourcesGiveTheSame: true, reason: 'SourceNotFound' },
    sync('source'),
  ],
  [
    'a source with new labels during an outage',
    { changes: ['source'], sourcesGiveTheSame: true, reason: 'BackendUnavailable' },
    followUp,
  ],
  ['drift', { changes: ['drift'], internal: { attempt: NOW, repairs: 4 } }, sync('drift')],
  [
    'drift that keeps coming back',
    { changes: ['drift'], internal: { attempt: NOW, repairs: 7 } },
    wait(4000),
  ],
  ['an expiry', { lane: 'due', expiresAt: new Date(NOW).toISOString() }, followUp],
  [
    'an expiry while suspended',
    { lane: 'due', suspend: true, expiresAt: new Date(NOW).toISOString() },
    { action: 'suspend' },
  ],
  ["a backend's suspension", { suspendedBy: 'b', changes: ['suspension'] }, { action: 'suspend' }],
  [
    'a timer while a backend suspends it',
    { suspendedBy: 'b', lane: 'due', internal: { planned: NOW } },
    nothing,
  ],
  ['a request while a backend suspends it', { suspendedBy: 'b', lane: 'requested' }, { action: 'skip' }],
  [
    'new limits during an outage',
    { changes: ['policy'], reason: 'BackendUnavailable', areLimitsNew: true },
    sync('backend'),
  ],
  [
    'the suspension of other keys during an outage',
    { changes: ['policy'], reason: 'BackendUnavailable' },
    followUp,
  ],
  ['a lifted suspension with nothing owed', lifted({ ready: SYNCED }), followUp],
  ['a lifted suspension with a read owed', lifted({}), sync('backend')],
  ['a lifted suspension past its poll', lifted({ ready: SYNCED }, { planned: NOW - 1 }), sync('schedule')],
  [
    'a restart that is owed',
    { lane: 'due', internal: { owedRestart: { revision: 'r', at: NOW, tries: 1 } } },
    followUp,
  ],
  ['a suspension', { suspend: true, changes: ['spec'] }, { action: 'suspend' }],
  ['a request while suspended', { suspend: true, lane: 'requested' }, { action: 'skip' }],
  [
    'a former target that is owed',
    { internal: { owedClearing: { targets: [], at: NOW, tries: 1 } } },
    followUp,
  ],
  ['drift that a queued request will repair', { changes: ['drift'], isLeftToRequest: true }, wait(1000)],
  ['a status that was refused', { isStatusUnsaved: true }, followUp],
  ['a request while a status is refused', { isStatusUnsaved: true, lane: 'requested' }, sync('request')],
])('%s', ([, situation, expected]) => {
  expect(decision(situation)).toEqual(expected);
});
