import { writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { fromDriver } from '@freshet/harness/tenant';
import { runFreshet } from '@freshet/harness/world';

/** With no environment, and so no cluster. */
const render = (objects, ...flags) =>
  runFreshet(
    ['render', ...flags],
    {},
    undefined,
    objects.map((object) => `---\n${stringify(object)}`).join(''),
  );

describe.concurrent('freshet render', () => {
  test('gives the Secret that the syncer writes, and masks it unless asked', async ({ t, world }) => {
    const value = { 'db/user': 'josé', password: 'p@ss: #1\n', port: 5432, blob: '/wA=' };
    const spec = {
      sources: [
        { backend: 'driver', key: 'k', rename: [{ from: '^db/', to: '' }] },
        { backend: 'driver', key: 'k', select: { blob: 'blob' }, decode: 'base64' },
      ],
      target: {
        keepSourceKeys: true,
        template: { url: '{{ .user }}:{{ .password | urlquery }}:{{ .port }}' },
      },
    };
    t.driver.set('k', { data: value });
    await t.synced('db', spec);
    const samples = world.sandbox.group.file(`${t.namespace}.yaml`);
    writeFileSync(samples, stringify({ k: value }));
    // As `kubectl get -o yaml` prints it.
    const manifest = [await t.get('SecretSync', 'db')];

    const shown = await render(manifest, '--values', samples, '--show-values');
    const applied = await world.kubectl(
      ['create', '--dry-run=server', '-o', 'yaml', '-f', '-'],
      shown.stdout.replace('name: db', 'name: copy'),
    );
    expect(parse(applied).data).toEqual(await t.data('db', 'base64'));

    const masked = await render(manifest, '--values', samples, '--json');
    expect(masked).toMatchObject({ code: 0, stderr: '' });
    const [{ data, stringData }] = JSON.parse(masked.stdout).items;
    expect([Object.keys(data), new Set(Object.values(data)), stringData]).toEqual([
      ['blob', 'password', 'port', 'url', 'user'],
      new Set(['(masked)']),
      undefined,
    ]);
  });

  test("gives the status's error with the template's line, and goes on", async ({ t }) => {
    const spec = fromDriver('k', { target: { template: { conf: 'one\n\u001B{{ .b }}' } } });
    t.driver.set('k', { data: { a: 'hunter2' } });
    const message = await t.fails('bad', spec, 'TemplateError');

    const objects = [
      { ...t.ref('SecretSync', 'bad'), spec },
      { ...t.ref('SecretSync', 'good'), spec: fromDriver('k') },
    ];
    const { code, stdout, stderr } = await render(objects, '--set', 'k={"a":"hunter2"}');
    expect([code, parse(stdout).metadata.name]).toEqual([1, 'good']);
    expect(stderr.split('\n')).toEqual([
      `error: (standard input):2: SecretSync ${t.namespace}/bad: TemplateError: ${message}`,
      '  2 | \\u{1b}{{ .b }}',
      '               ^',
      '',
    ]);
  });

  test('takes and refuses what the API server does', async ({ t, world }) => {
    const window = (more) => ({
      delivery: { window: { schedule: '0 20 * * MON-fri', duration: '2h', ...more } },
    });
    const specs = [
      ...['never', 0, '0s', '1s', '1.5h', '7d', '1d12h', '999ms', 60].map((interval) => ({
        refresh: { interval },
      })),
      ...[
        {},
        { timeZone: 'Europe/Berlin' },
        { timeZone: 'Mars/Base' },
        { timeZone: '+02:00' },
        { schedule: '61 * * * *' },
        { duration: '0s' },
      ].map(window),
      ...[{}, { length: 8, digits: 7 }, { symbolCharacters: '-_' }, { symbolCharacters: '-_-' }].map(
        (password) => ({ sources: [{ generate: { password }, as: 'a' }] }),
      ),
      ...[
        { labels: { 'a.b/c': 'd' } },
        { labels: { a: 'b c' } },
        { template: { type: 'a' } },
        { template: { mergePolicy: 'a' } },
        { nmae: 'a' },
      ].map((target) => ({ target })),
      ...['Rollout', 'Deployment'].map((kind) => ({ restart: [{ apiVersion: 'apps/v1', kind, name: 'a' }] })),
      { sources: [{ backend: 'b', key: 'k', params: { any: ['thing'] }, lease: { revokeAfter: 0 } }] },
    ];
    const objects = specs.map((spec, index) => ({
      ...t.ref('SecretSync', `n${index}`),
      spec: fromDriver('k', { suspend: true, ...spec }),
    }));
    const taken = await Promise.all(
      objects.map((object) =>
        world.apply(object).then(
          () => object.metadata.name,
          () => [],
        ),
      ),
    );
    const { stdout } = await render(objects);
    expect(parseAllDocuments(stdout).map((secret) => secret.toJS().metadata.name)).toEqual(taken.flat());
    expect(taken.flat()).toHaveLength(15);
  });
});
