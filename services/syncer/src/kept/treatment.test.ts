import { abbreviate, changesSinceStatus, DAY, formatTime, HOUR, inputVersions } from '@freshet/api';
import { expect, test } from 'vitest';
import { decide } from '../secret-sync/decide.ts';
import { originOf, treatmentOf } from './treatment.ts';
import { idOf } from './values.ts';

const MADE = Date.now() - 60_000;
const NOW = MADE + 60_000;
const BACKEND = { metadata: { uid: 'b', generation: 1 }, spec: { vault: { server: 'https://a' } } };
const SOURCES = {
  stored: { backend: 'vault', key: 'secret/db' },
  issued: { backend: 'vault', key: 'database/creds/db' },
  generated: { generate: { password: {}, rotateEvery: '30d' }, as: 'password' },
};
const backendWith = (spec) => ({ metadata: { uid: 'b', generation: 2 }, spec: { ...BACKEND.spec, ...spec } });
const around = (backend) => ({
  backend: () => backend,
  credentialSecrets: () => [],
  secretFacts() {},
  namespaceLabels() {},
  suspendedBy() {},
  cycle() {},
});

/** What becomes of a source that was last synced a minute ago. */
function fateOf(kind, { edit, backend = BACKEND, spec, annotations, demands = {}, now = NOW, cronSince }) {
  const before = SOURCES[kind];
  const source = { ...before, ...edit?.[kind === 'generated' ? 'generated' : 'read'] };
  const sync = { metadata: { uid: 'u', generation: 1, annotations }, spec: { sources: [source], ...spec } };

  if (backend !== BACKEND) {
    const internal = { attempt: MADE, planned: MADE + HOUR / 2, seen: inputVersions(sync, around(BACKEND)) };
    sync.status = { observedGeneration: 1, nextSync: formatTime(internal.planned), internal };
    const changes = changesSinceStatus(sync, inputVersions(sync, around(backend)), around(backend));
    if (decide({ sync, work: { lane: 'changed', id: {} }, changes, now }).action !== 'sync')
      return kind === 'stored' ? 'no read' : 'kept';
  }
  const made = { madeAt: MADE, askedAt: MADE, origin: originOf(before, BACKEND) };
  const values = {
    issued: { ...made, receivedAt: MADE, backoffs: 1, expiresAt: MADE + 3 * DAY, ids: ['own-id'] },
    generated: { ...made, as: 'password' },
  };
  const kept = idOf(source) === idOf(before) ? values[kind] : undefined;
  const { use } = treatmentOf({ sync, source, kept, backend, cronSince }, demands, now);
  if (use === 'keep') return 'kept';
  return { stored: 'read', issued: 'issued', generated: 'replaced' }[kind];
}

const byId = (id) => ({ demands: { ids: { [abbreviate([id])]: NOW } } });
const edit = (read, password) => ({ edit: { read, generated: { generate: { password } } } });

test.for([
  ['its own time comes', { now: MADE + 30 * DAY }, 'read', 'issued', 'replaced'],
  [
    'a time of the schedule comes',
    { spec: { refresh: { schedule: '* * * * *' } } },
    'read',
    'issued',
    'kept',
  ],
  [
    'a schedule is set, one of whose times has passed',
    { spec: { refresh: { schedule: '* * * * *' } }, cronSince: NOW },
    'read',
    'kept',
    'kept',
  ],
  ['its key or recipe is edited', edit({ key: 'other' }, { length: 40 }), 'read', 'issued', 'replaced'],
  [
    'its params or recipe is edited',
    edit({ params: { a: 1 } }, { noUpper: true }),
    'read',
    'issued',
    'replaced',
  ],
  [
    'its version or recipe is edited',
    edit({ version: 2 }, { encoding: 'hex' }),
    'read',
    'issued',
    'replaced',
  ],
  [
    'its select is edited, or a default written out',
    edit({ select: { a: 'b' } }, { length: 24 }),
    'read',
    'kept',
    'kept',
  ],
  [
    "the backend's address is edited",
    { backend: backendWith({ vault: { server: 'https://b' } }) },
    'read',
    'issued',
    'kept',
  ],
  [
    "the backend's CA is edited",
    { backend: backendWith({ vault: { server: 'https://a', caBundle: 'x' } }) },
    'read',
    'kept',
    'kept',
  ],
  ["the backend's allow is edited", { backend: backendWith({ allow: [] }) }, 'no read', 'kept', 'kept'],
  [
    "the backend's limits are edited",
    { backend: backendWith({ limits: { concurrency: 1 } }) },
    'no read',
    'kept',
    'kept',
  ],
  [
    "the backend's defaultInterval is edited",
    { backend: backendWith({ defaultInterval: '5m' }) },
    'no read',
    'kept',
    'kept',
  ],
  ['another field is edited', { spec: { target: { name: 'other' } } }, 'read', 'kept', 'kept'],
  ['a repair or a retry needs it', {}, 'read', 'kept', 'kept'],
  ["a request has another source's id", byId('other'), 'read', 'kept', 'kept'],
  ['a request has its key', byId('database/creds/db'), 'read', 'issued', 'kept'],
  ['a request has an id that it reported', byId('own-id'), 'read', 'issued', 'kept'],
  ['any other request comes', { demands: { all: NOW } }, 'read', 'issued', 'kept'],
  [
    'the requeue annotation is set',
    { annotations: { 'freshet.dev/requeue': 'a' } },
    'read',
    'issued',
    'kept',
  ],
  [
    'the time of requeue-at comes',
    { annotations: { 'freshet.dev/requeue-at': formatTime(NOW) } },
    'read',
    'issued',
    'kept',
  ],
  ['an explicit interval passes', { spec: { refresh: { interval: '1m' } } }, 'read', 'issued', 'kept'],
  ['the default interval passes', { now: MADE + DAY }, 'read', 'kept', 'kept'],
  ['a request has rotate', { demands: { rotate: NOW } }, 'read', 'issued', 'replaced'],
  [
    'a request that it has answered comes again',
    { demands: { rotate: MADE, all: MADE } },
    'read',
    'kept',
    'kept',
  ],
])('when %s', ([, event, ...fates]) => {
  expect(Object.keys(SOURCES).map((kind) => fateOf(kind, event))).toEqual(fates);
});

test.for([
  ['is renewed', {}, { use: 'keep', renewAt: MADE + 2 * DAY, replaceAt: MADE + 3 * DAY }],
  [
    'is not renewed unless the status vouches for it',
    { canRenew: false },
    { use: 'replace', replaceAt: MADE + 2 * DAY },
  ],
  ['ends with a token that has been replaced', { credentials: 'new' }, { use: 'replace' }],
])('at two thirds of its time, a lease %s', ([, facts, treatment]) => {
  const source = { ...SOURCES.issued, lease: { renew: true } };
  const times = { madeAt: MADE, receivedAt: MADE, askedAt: MADE, expiresAt: MADE + 3 * DAY };
  const kept = {
    ...times,
    origin: originOf(source, BACKEND),
    credentials: 'old',
    lease: { isRenewable: true },
  };
  const sync = { metadata: { uid: 'u' }, spec: {} };
  const state = { sync, source, kept, backend: BACKEND, credentials: 'old', canRenew: true, ...facts };
  expect(treatmentOf(state, {}, MADE + 2 * DAY)).toEqual(treatment);
});
