import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { promtool } from '@freshet/harness/promql';
import { ROOT } from '@freshet/harness/world';

const FILE = `${ROOT}deploy/helm/freshet/files/alerts.yaml`;
const rules = parse(readFileSync(FILE, 'utf8')).groups.flatMap((group) => group.rules);

/** Two of each service, at work. A series has a value for each of 30 minutes: `5x30` stays, and `0+5x30` rises. */
const HEALTHY = {
  'w1 build_info{component="watcher"}': '1x30',
  'w2 build_info{component="watcher"}': '1x30',
  's1 build_info{component="scheduler"}': '1x30',
  's2 build_info{component="scheduler"}': '1x30',
  'y1 build_info{component="syncer"}': '1x30',
  'y2 build_info{component="syncer"}': '1x30',
  'w1 watcher_leader{}': '1x30',
  'w2 watcher_leader{}': '0x30',
  'w1 check_passing{component="watcher",check="watches"}': '1x30',
  'w2 check_passing{component="watcher",check="watches"}': '1x30',
  'w1 secretsyncs{reason="Pending"}': '0x30',
  'w1 secretsyncs{reason="Synced"}': '50x30',
  'w1 wake_loops{}': '0x30',
  'w1 longest_overdue_seconds{}': '5x30',
  'w1 work_published_total{lane="due"}': '3x30',
  'w1 work_published_total{lane="requested"}': '0+60x30',
  'w1 queue_depth{queue="work-due"}': '600x30',
  's1 queue_depth{queue="work-due"}': '600x30',
  's1 stream_full{stream="FRESHET_DUE"}': '0x30',
  's1 requests_total{result="immediate"}': '0+60x30',
  's1 requests_total{result="rejected"}': '2x30',
  'y1 backend_requests_total{provider="vault",status="2xx"}': '0+60x30',
  'y1 backend_requests_total{provider="vault",status="4xx"}': '0+60x30',
  'y2 backend_requests_total{provider="vault",status="5xx"}': '0+6x30',
  'y1 backend_requests_total{provider="aws",status="5xx"}': '0x30',
  'y1 request_to_secret_seconds_bucket{le="30"}': '0+60x30',
  'y1 request_to_secret_seconds_bucket{le="60"}': '0+60x30',
  'y1 request_to_secret_seconds_bucket{le="+Inf"}': '0+60x30',
};

const onBoth = (series, values) => ({ [`w1 ${series}`]: values, [`w2 ${series}`]: values });
const problem = (name, reason = 'Denied') =>
  `secretsync_problem{namespace="shop",name="db",problem="${name}",reason="${reason}"}`;
const DB = { namespace: 'shop', name: 'db' };

/** What differs from HEALTHY, and the alert that fires at minute 30, if any, with its labels and summary. */
const SCENARIOS = [
  ['all is well', {}],
  [
    'a value has expired',
    onBoth(problem('expired'), '1x30'),
    ['SecretExpired', DB, 'A value of the SecretSync shop/db has expired.'],
  ],
  [
    'a value is not renewed',
    onBoth(problem('expiring'), '1x30'),
    [
      'SecretExpiring',
      DB,
      'A value of the SecretSync shop/db expires within a day, and is not being renewed.',
    ],
  ],
  [
    'a sync fails, for one reason and then another',
    { ...onBoth(problem('failing'), '1x27 stale'), ...onBoth(problem('failing', 'TooLarge'), '_x28 1x2') },
    ['SyncFailing', DB, 'The SecretSync shop/db keeps failing.'],
  ],
  ['a sync has only just failed', onBoth(problem('failing'), '_x25 1x5')],
  ['a failing object was deleted', onBoth(problem('failing'), '1x27 stale')],
  [
    'syncs are late',
    onBoth('longest_overdue_seconds{}', '120x30'),
    ['SyncsOverdue', {}, 'Scheduled syncs are up to 2m 0s late.'],
  ],
  [
    'objects are not taken up',
    onBoth('secretsyncs{reason="Pending"}', '4x30'),
    ['SyncsPending', {}, 'New or edited SecretSyncs are not taken up: 4 wait.'],
  ],
  [
    'a standby with broken watches reports what is long past',
    {
      'w2 check_passing{component="watcher",check="watches"}': '0x30',
      'w2 longest_overdue_seconds{}': '900x30',
      'w2 secretsyncs{reason="Pending"}': '4x30',
      ...Object.fromEntries(
        ['expired', 'expiring', 'failing'].map((name) => [`w2 ${problem(name)}`, '1x30']),
      ),
    },
    [
      'ServiceNotReady',
      { instance: 'w2', component: 'watcher', check: 'watches' },
      'The watcher at w2 fails its check "watches".',
    ],
  ],
  [
    'the watches of both have just broken',
    {
      ...onBoth('check_passing{component="watcher",check="watches"}', '1x29 0'),
      ...onBoth(problem('expired'), '1x30'),
    },
    ['SecretExpired', DB, 'A value of the SecretSync shop/db has expired.'],
  ],
  ['one syncer is gone', { 'y1 build_info{component="syncer"}': '1x9 stale' }],
  [
    'both are gone',
    { 'y1 build_info{component="syncer"}': '1x9 stale', 'y2 build_info{component="syncer"}': '1x9 stale' },
    ['ServiceMissing', { job: undefined, component: 'syncer' }, 'No syncer is being scraped.'],
  ],
  [
    'no watcher leads',
    { 'w1 watcher_leader{}': '0x30' },
    ['NoLeader', {}, 'No watcher leads, so requests, chains and edits wait.'],
  ],
  [
    'the standby takes over, and the last sample of the leader lingers',
    { 'w1 watcher_leader{}': '1x25', 'w2 watcher_leader{}': '0x25 1x4' },
  ],
  [
    'two watchers lead',
    { 'w2 watcher_leader{}': '1x30' },
    ['SeveralLeaders', {}, '2 watchers lead at once.'],
  ],
  [
    'a stream is full',
    { 's2 stream_full{stream="FRESHET_DUE"}': '1x30' },
    ['StreamFull', { stream: 'FRESHET_DUE' }, 'The stream FRESHET_DUE is full, and requests are held back.'],
  ],
  [
    'a queue stays deep',
    onBoth('queue_depth{queue="work-due"}', '5000x30'),
    ['QueueBacklog', { queue: 'work-due' }, 'The queue "work-due" holds 5000 messages.'],
  ],
  ['a burst is being worked off', onBoth('queue_depth{queue="work-due"}', '0x24 9000-1000x5')],
  [
    'requests are slow',
    { 'y1 request_to_secret_seconds_bucket{le="30"}': '0+48x30' },
    ['RequestsSlow', {}, 'A tenth of the requests take over 45s to reach their Secrets.'],
  ],
  [
    'the first request is rejected',
    { 's2 requests_total{result="rejected"}': '0x25 1x4' },
    ['RequestsRejected', {}, 'A producer sends requests that are not valid, so its rotations are missed.'],
  ],
  ['a scheduler restarts', { 's1 requests_total{result="rejected"}': '2x25 0x4' }],
  [
    'a backend does not answer',
    { 'y2 backend_requests_total{provider="aws",status="none"}': '0+6x30' },
    [
      'BackendErrors',
      { provider: 'aws' },
      '100% of the calls to aws backends are throttled, fail or get no reply.',
    ],
  ],
  [
    'objects are woken in a loop',
    onBoth('wake_loops{}', '2x30'),
    ['WakeLoop', {}, 'RequeueRules wake objects in a loop: 2 are backing off.'],
  ],
  ['a burst of changes wakes an object', onBoth('wake_loops{}', '0x27 1x2')],
  [
    'timers do not fire',
    { 'w1 work_published_total{lane="due"}': '0+9x30' },
    ['TimersMissed', {}, 'The sweep keeps starting syncs that timers should have started.'],
  ],
];

/** The same series as two replicas of `freshet all` report them, at the instances w1 and w2. */
const inOneProcess = (series) =>
  Object.fromEntries(Object.entries(series).map(([key, values]) => [key.replace(/^[sy]/, 'w'), values]));

/** Each scenario is an install of its own in one Prometheus, with its name as the job. */
function promtoolTestOf(scenarios, arrange) {
  const expected = (rule) =>
    scenarios.flatMap(([job, , [alert, labels, summary] = []]) => {
      if (`Freshet${alert}` !== rule.alert) return [];
      const remedy = rule.annotations.remedy.replace(/{{ \$labels\.(\w+) }}/g, (_, label) => labels[label]);
      return { exp_labels: { job, ...rule.labels, ...labels }, exp_annotations: { summary, remedy } };
    });
  return {
    interval: '1m',
    input_series: scenarios.flatMap(([job, differences]) =>
      Object.entries({ ...arrange(HEALTHY), ...arrange(differences) }).map(([key, values]) => ({
        series: key.replace(/^(\w+) (\w+){/, `freshet_$2{job="${job}",instance="$1",`),
        values,
      })),
    ),
    alert_rule_test: rules.map((rule) => ({
      eval_time: '30m',
      alertname: rule.alert,
      exp_alerts: expected(rule),
    })),
  };
}

test.for([
  ['separate services', (series) => series],
  ['one process', inOneProcess],
])('with %s, in each scenario its alert fires, once, and no other does', async ([, arrange]) => {
  const run = (...groups) =>
    promtool('test', { rule_files: [FILE], tests: groups.map((group) => promtoolTestOf(group, arrange)) });
  // A service counts as missing only if no job has it.
  const isAlone = ([name]) => name.includes('gone');
  const alone = SCENARIOS.filter(isAlone).map((scenario) => [scenario]);
  expect(
    await run(
      SCENARIOS.filter((scenario) => !isAlone(scenario)),
      ...alone,
    ),
  ).toBe('');
  expect(await run([['unexpected', { 'w1 watcher_leader{}': '0x30' }]])).toContain('FreshetNoLeader');
});

test('each alert has a scenario, and is in the docs', () => {
  const names = new Set(rules.map(({ alert }) => alert));
  expect(new Set(SCENARIOS.flatMap(([, , ...firing]) => firing.map(([alert]) => `Freshet${alert}`)))).toEqual(
    names,
  );
  expect(
    new Set(readFileSync(`${ROOT}docs/reference/monitoring.md`, 'utf8').match(/(?<=^\| `)Freshet\w+/gm)),
  ).toEqual(names);
});
