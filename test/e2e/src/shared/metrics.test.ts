import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { promtool, seriesIn, strangersIn } from '@freshet/harness/promql';
import { fromDriver, fromVault, NEVER } from '@freshet/harness/tenant';
import { CORE, iso, ROOT } from '@freshet/harness/world';
import { until } from '@freshet/sandbox';

const read = (name) => parse(readFileSync(`${ROOT}deploy/helm/freshet/files/${name}`, 'utf8'));
const labelsShownIn = (text = '') =>
  [...text.matchAll(/{{ ?(?:\$labels\.)?(\w+) ?}}/g)].map(([, label]) => label);

const dashboard = read('dashboard.json');
const QUERIES = [
  ...read('alerts.yaml')
    .groups.flatMap(({ rules }) => rules)
    .map(({ expr, annotations }) => ({
      expr,
      shown: labelsShownIn(annotations.summary + annotations.remedy),
    })),
  ...dashboard.panels
    .flatMap(({ targets = [] }) => targets)
    .map(({ expr, legendFormat }) => ({
      expr: expr.replaceAll('$__rate_interval', '5m'),
      shown: labelsShownIn(legendFormat),
    })),
  ...dashboard.templating.list
    .filter(({ type }) => type === 'query')
    .map(({ query }) => /^label_values\((.*), (\w+)\)$/.exec(query))
    .map(([, expr, label]) => ({ expr, shown: [label] })),
];

const scrape = async (world) =>
  seriesIn(await Promise.all(world.running().map(async ({ url }) => (await fetch(`${url}/metrics`)).text())));

test('promtool parses every query of the dashboard and the alerts', async () => {
  const check = (queries) =>
    promtool('check', {
      groups: [{ name: 'all', rules: queries.map(({ expr }, index) => ({ record: `query${index}`, expr })) }],
    });
  expect(await check(QUERIES)).toBe('');
  expect(await check([{ expr: 'rate(freshet_syncs_total)' }])).toContain('expected type range vector');
});

test('the dashboard shows the memory of freshet all once, beside that of a separate syncer', async () => {
  const process = (instance, bytes, components) => [
    { series: `process_resident_memory_bytes{job="freshet",instance="${instance}"}`, values: bytes },
    ...components.map((component) => ({
      series: `freshet_build_info{job="freshet",instance="${instance}",component="${component}"}`,
      values: '1',
    })),
  ];
  const { targets } = dashboard.panels.find(({ title }) => title === 'Memory');
  const samples = {
    '{{component}}': { labels: '{component="syncer"}', value: 100 },
    all: { labels: '{}', value: 130 },
  };
  const evaluation = {
    interval: '1m',
    input_series: [
      ...process('a1', '120', CORE),
      ...process('a2', '130', CORE),
      ...process('y1', '100', ['syncer']),
    ],
    promql_expr_test: Object.entries(samples).map(([legend, sample]) => ({
      expr: targets.find(({ legendFormat }) => legendFormat === legend).expr.replace('$job', 'freshet'),
      eval_time: '0m',
      exp_samples: [sample],
    })),
  };
  expect(await promtool('test', { tests: [evaluation] })).toBe('');
});

test('the queries name only what is exported, and a deleted object leaves no series', async ({
  t,
  world,
}) => {
  t.driver.set('token', { data: { token: 'a' }, expiresAt: iso(Date.now() + 600_000) });
  await t.synced('token', fromDriver('token', NEVER));
  await t.fails('missing', fromDriver('missing'), 'SourceNotFound');
  await t.requeue('token', { at: iso(Date.now() + 300) });
  await t.event('unchanged', 'token');

  const own = async () => (await scrape(world)).filter(({ labels }) => labels.namespace === t.namespace);
  await until('both have a problem', async () => (await own()).length === 3);
  expect(await own()).toMatchObject([
    { labels: { name: 'missing', problem: 'failing', reason: 'SourceNotFound' }, value: 1 },
    { labels: { name: 'token', problem: 'expiring', reason: 'Synced' }, value: 1 },
    { metric: 'freshet_secretsync_expires_in_seconds', labels: { name: 'token' } },
  ]);

  const series = await scrape(world);
  expect(QUERIES.flatMap(({ expr, shown }) => strangersIn(expr, shown, series))).toEqual([]);
  const wrong =
    'sum by (tenant) (freshet_syncs_total{lane="due", result="good"}) / on (job) freshet_sync_total';
  expect(strangersIn(wrong, ['queue'], series)).toEqual([
    'lane=due',
    'result=good',
    'freshet_sync_total',
    'tenant',
    'queue',
  ]);

  await Promise.all(['token', 'missing'].map((name) => t.remove('SecretSync', name)));
  await until('their series are gone', async () => (await own()).length === 0);
});

test('backend calls are counted, logins included', async ({ t, world }) => {
  await world.vault.call('POST', `secret/data/${t.namespace}`, { data: { password: 'a' } });
  await t.backend('vault', { vault: { server: world.vault.url, auth: await t.appRole('secret/*') } });
  const counts = () =>
    Promise.all(
      ['requests', 'reads'].map((what) => world.metric(`freshet_backend_${what}_total`, '"vault"')),
    );
  const before = await counts();
  await t.synced('db', fromVault(`secret/${t.namespace}`));
  const [requests, reads] = (await counts()).map((count, index) => count - before[index]);
  // The login, the look at the mount, and the read.
  expect({ requests, reads }).toEqual({ requests: 3, reads: 1 });
});

test('work in hand is in the depth of its queue', async ({ t, world }) => {
  const [scheduler] = world.running(['scheduler']);
  const depth = () => world.metric('freshet_queue_depth', 'work-requested', [scheduler]);
  t.driver.set('key', { data: { token: 'a' } });
  await t.synced('token', fromDriver('key', NEVER));

  const release = t.driver.hold('key');
  await t.requeue('token');
  await t.read('key', 2);
  await until('the queue holds it', async () => (await depth()) === 1);
  release();
  await until('the queue is empty', async () => (await depth()) === 0);
});

test("a request's latency counts its wait for a scheduler, and not that for its time", async ({
  t,
  world,
}) => {
  t.driver.set('key', { data: { token: 'a' } });
  await t.synced('token', fromDriver('key', NEVER));
  const histogram = (part) =>
    world.metric(`freshet_request_to_secret_seconds_${part}`, '', world.running(['syncer']));
  /** In milliseconds, with the times between which it was observed. */
  const observe = async (request) => {
    const [sum, count] = [await histogram('sum'), await histogram('count')];
    const since = await request();
    await until('it is observed', async () => (await histogram('count')) === count + 1);
    return { observed: Math.round(((await histogram('sum')) - sum) * 1000), elapsed: Date.now() - since };
  };

  const timed = await observe(async () => {
    const at = Date.now() + 500;
    await t.requeue('token', { at: iso(at) });
    return at;
  });
  expect(timed.observed).toBeLessThanOrEqual(timed.elapsed);

  const signal = (name) => world.running(['scheduler']).forEach(({ program }) => program.signal(name));
  const held = await observe(async () => {
    signal('SIGSTOP');
    try {
      await t.requeue('token');
      const stored = Date.now();
      await until('it has waited', () => Date.now() > stored + 400);
      return stored;
    } finally {
      signal('SIGCONT');
    }
  });
  expect(held.observed).toBeGreaterThanOrEqual(400);
});
