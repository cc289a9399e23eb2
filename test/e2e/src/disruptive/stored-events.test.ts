import { Bus } from '@freshet/bus';
import { storedEvents } from '@freshet/inspect/history/stored-events';
import { startNatsLayout, until } from '@freshet/sandbox';
import { test as base, expect } from 'vitest';
import { Rig } from '@freshet/harness/rig';

const SUBJECT = 'freshet.events.*.*.shop.>';

// How NATS counts depends on all that the stream holds, so each test has a server of its own.
const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
  bus: async ({}, use) => {
    const { group, programs } = await Rig.start();
    const { url } = await startNatsLayout(group, programs);
    const bus = await Bus.connect({ natsUrl: [new URL(url)] }, 'test');
    await bus.ensureStreams();
    await use(bus);
    await bus.close();
    await group.close();
  },
});

const shop = (...names) => names.map((name) => `shop/${name}`);
const elsewhere = (count) => Array(count).fill('other/db');

async function emit(bus, keys) {
  for (const [namespace, name] of keys.map((key) => key.split('/'))) {
    const data = { kind: 'SecretSync', namespace, name, trigger: 'schedule', reason: 'Synced' };
    await bus.emit({ what: 'unchanged', data });
  }
}

async function keysOf(events) {
  const keys = [];
  for await (const { event } of events) keys.push(`${event.data.namespace}/${event.data.name}`);
  return keys;
}

// NATS 2.9.10 miscounts if one subject has events on both sides of the start, and it comes to another subject first.
// That order is random, so the history is read several times.
test.for([
  ['NATS may count too many', [...shop('db'), ...elsewhere(20)], shop('a', 'b', 'c', 'db')],
  ['NATS may count too few', shop('db', 'a', 'b', 'c'), [...elsewhere(20), ...shop('db', 'db', 'db', 'db')]],
  ['no event of the period matches', shop('db'), elsewhere(1)],
])('a history is whole, and ends, where %s', async ([, before, after], { bus }) => {
  await emit(bus, before);
  const since = Date.now() + 1;
  await until('the period has begun', () => Date.now() > since);
  await emit(bus, [...after, ...elsewhere(1)]);

  for (let reading = 0; reading < 10; reading++)
    expect(await keysOf(storedEvents(bus, SUBJECT, since))).toEqual(
      after.filter((key) => key.startsWith('shop/')),
    );
});

test('a history ends with the events that were there when it began', async ({ bus }) => {
  expect(await keysOf(storedEvents(bus, SUBJECT, 0))).toEqual([]);
  await emit(bus, shop('first', 'second'));
  const events = storedEvents(bus, SUBJECT, 0);
  await events.next();
  await emit(bus, shop('later'));
  expect(await keysOf(events)).toEqual(shop('second'));
});
