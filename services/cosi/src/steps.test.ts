import { SyncFailure } from '@freshet/api';
import { expect, test } from 'vitest';
import { afterAttempt, afterInspection, nextStep, withRequest } from './steps.ts';
import { stateOf } from './state.ts';

const NOW = Date.UTC(2027, 0, 5);
const requeue = { 'freshet.dev/requeue': 'a' };
const requeueAt = { 'freshet.dev/requeue-at': new Date(NOW).toISOString() };
const owed = (key, owedAt = NOW) => ({ key, owedAt });
const attempt = (state, outcome) => ({ began: NOW, ended: NOW, before: { state }, outcome });

test.for([
  ['nothing', {}, {}, undefined],
  ['a new token', {}, requeue, { trigger: 'annotation' }],
  ['a handled token', { lastHandledRequeue: 'a' }, requeue, undefined],
  ['a time', {}, requeueAt, { trigger: 'annotation', at: NOW }],
  ['a handled time', { attempt: NOW }, requeueAt, undefined],
  ['no time', {}, { 'freshet.dev/requeue-at': 'x' }, { action: 'reject' }],
  ['a request', { requests: [owed('r')] }, {}, { trigger: 'request', at: NOW }],
  ['a request right after a grant', { attempt: NOW, requests: [owed('r')] }, {}, { at: NOW + 1000 }],
  ['a failure', { planned: NOW, backoffs: 1 }, {}, { trigger: 'retry' }],
  ['an expiry ahead', { planned: NOW, expiresAt: NOW + 1 }, {}, { trigger: 'schedule' }],
  ['an expiry before the retry', { planned: NOW, expiresAt: 5 }, {}, { action: 'expire', at: 5 }],
  ['a reported expiry', { expiresAt: 5, reportedExpiry: 5 }, {}, undefined],
])('the next step after %s', ([, state, annotations, step]) => {
  expect(nextStep(state, annotations, false)).toEqual(step && expect.objectContaining(step));
});

test('a request that comes during a grant, or is for later, stays owed', () => {
  const before = { uid: 'u', requests: [owed('served'), owed('later', NOW + 1)] };
  const { requests } = afterAttempt(withRequest(before, owed('during')), attempt(before, { revisions: {} }));
  expect(requests.filter(({ owedAt }) => owedAt).map(({ key }) => key)).toEqual(['later', 'during']);
});

test('a burst is remembered in bounded space, without losing a later time', () => {
  let state = { uid: 'u', requests: [owed('later', NOW + 1)] };
  for (let index = 0; index < 100; index++) state = withRequest(state, owed(`${index}`));
  expect(state.requests).toHaveLength(17);
  expect(state.requests[0].key).toBe('later');
});

test('failures back off, and a success ends that', () => {
  const state = { uid: 'u', backoffs: 3 };
  const failed = afterAttempt(state, attempt(state, new SyncFailure('Denied', '')));
  expect(failed.planned - NOW).toBeGreaterThan(7000);
  expect(nextStep(afterAttempt(failed, attempt(failed, { revisions: {} })), {}, false)).toBeUndefined();
});

test.for([
  [undefined, undefined],
  [NOW + 90_000, NOW + 60_000],
  [NOW - 1, NOW + 1000],
])('a stored expiry of %s plans a grant at %s', ([expiry, planned]) => {
  expect(afterInspection({ uid: 'u' }, expiry, NOW).planned).toBe(planned);
});

test.for(['{', '{"uid":"other","planned":1}', '{"uid":"u","planned":"x"}'])('%s is no state', (text) => {
  expect(stateOf({ uid: 'u', annotations: { 'freshet.dev/cosi-state': text } })).toEqual({ uid: 'u' });
});
