import { createHash, randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { readyOf } from '@freshet/api';
import { until } from '@freshet/sandbox';
import { expect } from 'vitest';
import { startAdmissionWebhook } from '@freshet/harness/admission';
import { BACKENDS, install } from '@freshet/harness/backends';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { startFront } from '@freshet/harness/front';
import { plantedValue, tracesOf, watchForLeaks } from '@freshet/harness/leaks';
import { fromDriver, fromSecret, Tenant } from '@freshet/harness/tenant';
import { iso } from '@freshet/harness/world';

const value = plantedValue();
const base64 = (text) => Buffer.from(text).toString('base64');

/** The value in every field that some backend's client reads of an error. */
const complaint = JSON.stringify({ errors: [value], __type: value, code: value, message: value });
const xmlComplaint = `<ErrorResponse><Error><Code>${value}</Code><Message>${value}</Message></Error></ErrorResponse>`;
const headers = { location: value, 'retry-after': value, 'x-amzn-errortype': value, 'content-type': value };
const BAD_REPLIES = {
  ...Object.fromEntries(
    [302, 400, 403, 404, 500].map((status) => [`http-${status}`, { status, headers, body: complaint }]),
  ),
  xml: { status: 400, body: xmlComplaint },
  torn: { status: 200, body: `{"data": {"a": ${value}` },
  misshapen: { status: 200, body: JSON.stringify({ auth: value, CreatedDate: value, Parameter: value }) },
};

const failing = async (t, name, spec) => {
  await t.sync(name, spec);
  await until(`${name} fails`, async () => readyOf(await t.status(name))?.status === 'False', 30_000);
};

async function backendReplies(t, onTestFinished, kind) {
  const backend = await BACKENDS[kind](t, onTestFinished);
  await backend.put('good', { a: value });
  await install(t, backend);
  const from = (name) => ({ sources: [{ backend: 'store', key: backend.key(name) }] });
  await t.synced('good', from('good'));
  expect(await t.data('good')).toEqual({ a: value });

  backend.front.intercept = ({ url, body }) => BAD_REPLIES[/bad-([\w-]+)/.exec(url + body)?.[1]];
  await Promise.all(Object.keys(BAD_REPLIES).map((name) => failing(t, name, from(`bad-${name}`))));
}

async function credentials(t, onTestFinished) {
  const front = await startFront(t.driver.url, onTestFinished);
  front.intercept = ({ url }) => BAD_REPLIES[url.split(/[/?]/)[1]];
  await t.secret('login', { good: value, bad: `${value}\n${value}` });
  const [secretRef, broken] = ['good', 'bad'].map((key) => ({ name: 'login', key }));
  const aws = (reply, more) => ({
    aws: {
      service: 'ECR',
      region: 'eu-west-1',
      endpoint: `${front.url}/${reply}`,
      auth: { accessKey: { idRef: secretRef, secretRef } },
      ...more,
    },
  });
  const vault = (reply, more) => ({
    vault: { server: `${front.url}/${reply}`, auth: { appRole: { roleId: 'r', secretRef } }, ...more },
  });
  const role = 'arn:aws:iam::123456789012:role/app';
  const backends = {
    bearer: { driver: { url: `${front.url}/http-403`, auth: { token: { secretRef } } } },
    'two-lines': { driver: { url: front.url, auth: { token: { secretRef: broken } } } },
    'login-refused': vault('http-400', {}),
    'login-torn': vault('torn', {}),
    'no-certificate': vault('torn', { caBundleRef: secretRef }),
    'ecr-refused': aws('http-400', {}),
    'ecr-torn': aws('torn', {}),
    'sts-refused': aws('xml', { role }),
    'sts-torn': aws('torn', { role }),
  };
  await Promise.all(
    Object.entries(backends).map(async ([name, spec]) => {
      await t.backend(name, spec);
      await failing(t, name, { sources: [{ backend: name, key: 'kv/db' }] });
    }),
  );
}

async function shaping(t) {
  await t.secret('source', { a: value });
  const source = (more) => ({ sources: [{ secret: { name: 'source' }, ...more }] });
  const template = (text) => fromSecret('source', { target: { template: { a: text } } });
  const replying = (name, reply, more?) => {
    t.driver.set(name, reply);
    return fromDriver(name, more);
  };
  const nearlyExpiring = {
    jwt: `eyJhbGciOiJub25lIn0.${Buffer.from(`{"exp": ${value}`).toString('base64url')}.c2ln`,
    eks: `k8s-aws-v1.${Buffer.from(value).toString('base64url')}`,
    pem: `-----BEGIN CERTIFICATE-----\n${base64(value)}\n-----END CERTIFICATE-----\n`,
    kubeconfig: `apiVersion: v1\nkind: Config\nusers: [{user: {token: !${value}`,
  };
  const typed = { target: { type: 'kubernetes.io/dockerconfigjson' } };
  const cases = {
    expiries: [replying('expiries', { data: nearlyExpiring }), 'Synced'],
    mixed: [{ sources: [...source({}).sources, ...fromDriver('expiries').sources] }, 'Synced'],
    time: [replying('time', { data: {}, expiresAt: value }), 'InvalidData'],
    binary: [replying('binary', { binaryData: { a: value } }), 'InvalidData'],
    bare: [replying('bare', { data: value }), 'InvalidData'],
    typed: [replying('typed', { data: { '.dockerconfigjson': value } }, typed), 'InvalidData'],
    large: [replying('large', { data: { a: value.repeat(40_000) } }), 'TooLarge'],
    decode: [source({ decode: 'base64' }), 'InvalidData'],
    select: [source({ select: { b: 'a.b' } }), 'InvalidData'],
    field: [template('{{ .a.b }}'), 'TemplateError'],
    index: [template('{{ index . .a }}'), 'TemplateError'],
    b64dec: [template('{{ b64dec .a }}'), 'TemplateError'],
    json: [template('{{ (fromJson .a).b }}'), 'TemplateError'],
  };
  await Promise.all(
    Object.entries(cases).map(async ([name, [spec, reason]]) => {
      await t.sync(name, spec);
      await t.reports(name, reason, 30_000);
    }),
  );
}

async function admission(t, onTestFinished) {
  await t.secret('source', { a: value });
  const refuse = ({ name }) => {
    const code = Number(name.split('-')[1]);
    return code
      ? { code, message: value, reason: value, details: { causes: [{ field: value }] } }
      : undefined;
  };
  onTestFinished(await startAdmissionWebhook([t], refuse));
  const refusal = await t.secret('probe-403', {}).catch((error) => error);
  expect(refusal.code).toBe(403);
  expect(tracesOf(value, refusal.message)).toEqual([]);
  for (const code of [400, 403, 422]) await t.fails(`refused-${code}`, fromSecret('source'), 'Forbidden');
}

test('no value, and no hash of one, leaves the path from backend to Secret', async ({
  t,
  world,
  onTestFinished,
}) => {
  const collect = watchForLeaks(world);
  const scenes = [
    ...Object.keys(BACKENDS).map((kind) => (tenant) => backendReplies(tenant, onTestFinished, kind)),
    credentials,
    shaping,
    admission,
  ];
  await Promise.all(
    scenes.map(async (scene) => {
      const tenant = await Tenant.create(world);
      onTestFinished(() => tenant.close());
      await scene(tenant, onTestFinished);
    }),
  );

  // A name is no secret and goes everywhere, which shows that each place is really searched.
  const name = randomUUID();
  t.driver.set('k', { data: { a: value }, expiresAt: iso(Date.now() + 3_600_000) });
  await t.synced(name, fromDriver('k'));
  await t.requeue(name);
  await t.event('unchanged', name);

  for (const [place, text] of Object.entries(await collect({ namespace: t.namespace, name }))) {
    expect(tracesOf(name, text), `${place} is searched`).toContain('plain');
    expect(tracesOf(value, text), `found in ${place}`).toEqual([]);
  }
});

test('the search finds a leak in any encoding', () => {
  const bytes = Buffer.from(value);
  const leaks = [
    value.slice(3, 13),
    ...['', 'a', 'ab'].map((before) => base64(`${before}${value}z`)),
    bytes.toString('base64url'),
    bytes.toString('hex'),
    encodeURIComponent(value),
    JSON.stringify(JSON.stringify({ value })),
    JSON.stringify(bytes),
    inspect(bytes),
    createHash('sha256').update(value).digest('base64url').slice(0, 12),
  ];
  expect(leaks.filter((leak) => tracesOf(value, `before ${leak} after`).length === 0)).toEqual([]);
});
