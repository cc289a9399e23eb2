import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { labelUpdated, startGateway } from '@freshet/harness/gateway';
import { fromDriver, NEVER } from '@freshet/harness/tenant';

const REQUEUE = '/v1/requeue';
const TIMERS = '/v1/timers';
const AWS = '/v1/webhooks/aws';

describe.concurrent('the gateway', () => {
  test('takes JSON under any content type, and says why it refuses the rest', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const post = await startGateway(world, onTestFinished);
    const body = JSON.stringify({ id: t.namespace });
    for (const type of [
      'application/x-www-form-urlencoded',
      'text/plain',
      'application/json; charset=utf-8',
      'nonsense',
      '',
    ]) {
      const { status, requestId } = await post(REQUEUE, body, { 'content-type': type });
      expect(status).toBe(202);
      await until('it is matched', () => world.events.some(({ data }) => data.requestId === requestId));
    }
    expect((await post(`${REQUEUE}/?source=ci`, Buffer.from(`\uFEFF${body}\r\n`, 'utf16le'))).status).toBe(
      202,
    );

    for (const [status, cause, ...request] of [
      [400, /not one JSON object/, REQUEUE, ''],
      [400, /not one JSON object/, REQUEUE, 'id=x'],
      [400, /no UTC offset/, REQUEUE, { id: 'x', at: '2027-01-05T03:00:00' }],
      [400, /no EventBridge event/, AWS, body],
      [401, /no bearer token/, REQUEUE, body, { authorization: '' }],
      [401, /not known/, AWS, body, { authorization: 'bearer wrong' }],
      [404, /POST \/v1\/requeue/, '/requeue', body],
      [405, /takes POST/, REQUEUE, body, {}, 'PUT'],
      [400, /cancel does not go with id/, REQUEUE, { cancel: 'a', id: 'x' }],
      [404, /DELETE \/v1\/timers\/ID/, `${TIMERS}/`, undefined, {}, 'DELETE'],
      [400, /%25/, `${TIMERS}/100%`, undefined, {}, 'DELETE'],
      [400, /at most 256/, `${TIMERS}/${'x'.repeat(257)}`, undefined, {}, 'DELETE'],
      [400, /unknown parameter "ns"/, `${TIMERS}/a?ns=shop`, undefined, {}, 'DELETE'],
      [400, /give one string/, `${TIMERS}/a?namespace=a&namespace=b`, undefined, {}, 'DELETE'],
      [400, /takes no body/, `${TIMERS}/a`, { namespace: 'shop' }, {}, 'DELETE'],
      [401, /no bearer token/, `${TIMERS}/a`, undefined, { authorization: '' }, 'DELETE'],
      [405, /takes DELETE/, `${TIMERS}/a`, body],
      [413, /16384/, REQUEUE, { id: 'x'.repeat(17_000) }],
      [415, /compressed/, REQUEUE, body, { 'content-encoding': 'gzip' }],
    ]) {
      expect(await post(...request)).toMatchObject({ status, error: expect.stringMatching(cause) });
    }
    const { headers } = await fetch(post.gateway.url + REQUEUE);
    expect(headers.get('keep-alive')).toBe('timeout=620');
    expect(post.gateway.program.log).not.toContain(world.sandbox.env.FRESHET_GATEWAY_TOKEN);
  });

  test('keeps a token to its namespaces, and to its rate', async ({ t, other, world, onTestFinished }) => {
    const FRESHET_GATEWAY_TOKENS = JSON.stringify([{ token: 'limited', namespaces: [t.namespace] }]);
    const post = await startGateway(world, onTestFinished, {
      FRESHET_GATEWAY_TOKENS,
      FRESHET_GATEWAY_RATE: '1',
    });
    const limited = { authorization: 'Bearer limited' };
    const id = t.namespace;
    for (const tenant of [t, other]) {
      tenant.driver.set(id, { data: { a: '1' }, version: 'v1' });
      await tenant.synced('db', fromDriver(id));
    }
    expect((await post(REQUEUE, { id, namespace: other.namespace }, limited)).status).toBe(403);
    expect((await post(AWS, labelUpdated(id, 'v1'), limited)).status).toBe(202);
    await t.read(id, 2);
    await other.settled();
    expect(other.driver.reads).toHaveLength(1);

    const refusal = await until('it is told to slow down', async () => {
      const answer = await post(REQUEUE, { id: 'nobody' }, limited);
      return answer.status === 429 && answer;
    });
    expect(refusal.retryAfter).toBe('1');
    expect((await post(REQUEUE, { id: 'nobody' })).status).toBe(202);
  });

  test("cancels only the timers of a token's namespaces, and says who asked", async ({
    t,
    other,
    world,
    onTestFinished,
  }) => {
    const post = await startGateway(world, onTestFinished, {
      FRESHET_GATEWAY_TOKEN_NAME: 'admin',
      FRESHET_GATEWAY_TOKENS: JSON.stringify([
        { token: 'named', name: 'shop CI', namespaces: [t.namespace] },
        { token: 'nameless', namespaces: [t.namespace] },
      ]),
    });
    const [named, nameless] = ['named', 'nameless'].map((token) => ({ authorization: `Bearer ${token}` }));
    const remove = (path, headers) => post(`${TIMERS}/${path}`, undefined, headers, 'DELETE');
    const eventOf = async (answer) => {
      const { status, requestId } = await answer;
      expect(status).toBe(202);
      return (await until('its event', () => world.events.find(({ data }) => data.requestId === requestId)))
        .data;
    };
    const timerId = `${t.namespace} é/?#%2F+.*>\r\n${'x'.repeat(150)}`;
    const path = encodeURIComponent(timerId);
    const timer = { id: 'nobody', timerId, at: new Date(Date.now() + 3_600_000) };
    for (const namespace of [undefined, other.namespace]) await post(REQUEUE, { ...timer, namespace });
    await post(REQUEUE, timer, named);

    expect((await remove(`${path}?namespace=${other.namespace}`, named)).status).toBe(403);
    expect((await post(REQUEUE, { cancel: timerId, namespace: other.namespace }, named)).status).toBe(403);
    expect(await eventOf(remove(path, named))).toMatchObject({
      timerId,
      namespace: t.namespace,
      count: 1,
      requester: 'shop CI',
    });
    expect(await eventOf(remove(path, named))).toMatchObject({ count: 0 });
    expect(await eventOf(remove(`${path}?namespace=${other.namespace}&reason=off`))).toMatchObject({
      count: 1,
      reason: 'off',
    });
    expect(await eventOf(post(REQUEUE, { cancel: timerId, requester: 'forged' }))).toMatchObject({
      count: 1,
      requester: 'admin',
    });
    expect(await eventOf(remove('s3://shop/db/'))).toMatchObject({ timerId: 's3://shop/db/' });
    expect(await eventOf(post(REQUEUE, { id: 'nobody', requester: 'forged' }, nameless))).not.toHaveProperty(
      'requester',
    );
  });

  test("passes on an event's version, or else that a change is expected", async ({
    t,
    world,
    onTestFinished,
  }) => {
    const post = await startGateway(world, onTestFinished);
    const due = [];
    const subscription = world.bus.connection.subscribe('freshet.due', {
      callback: (_, message) => due.push(message.json()),
    });
    onTestFinished(() => subscription.unsubscribe());
    await world.bus.connection.flush();
    const dueFor = async (event) => {
      await post(AWS, event);
      return until('it is due', () => due.find(({ requestId }) => requestId === event.id));
    };
    expect(await dueFor(labelUpdated(t.namespace, 'v2'))).toMatchObject({ id: t.namespace, version: 'v2' });
    expect(await dueFor(labelUpdated(t.namespace))).toMatchObject({ id: t.namespace, expectChange: 'true' });
  });

  test('a repeated request or event causes one read, and the event of a read none', async ({
    t,
    world,
    onTestFinished,
  }) => {
    const post = await startGateway(world, onTestFinished);
    const id = t.namespace;
    t.driver.set(id, { data: { a: '1' }, version: 'v1' });
    await t.synced('db', fromDriver(id, NEVER));
    for (const [nth, request] of [
      [REQUEUE, { id }, { 'idempotency-key': id }],
      [AWS, labelUpdated(id, 'v1')],
    ].entries()) {
      const first = await post(...request);
      await t.event('unchanged', 'db', nth + 1);
      expect(await post(...request)).toEqual(first);
    }
    const detail = { eventName: 'GetSecretValue', requestParameters: { secretId: id } };
    const read = { ...labelUpdated(id, 'v1'), 'detail-type': 'AWS API Call via CloudTrail', detail };
    expect(await post(AWS, read)).toMatchObject({ status: 200, ignored: 'it changes no value' });
    await t.settled();
    expect(t.driver.reads).toHaveLength(3);
  });
});
