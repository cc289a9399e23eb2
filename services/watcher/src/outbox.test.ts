import { createLogger } from '@freshet/runtime';
import { expect, test } from 'vitest';
import { Outbox } from './outbox.ts';

const newOutbox = () => new Outbox(createLogger('test', 'silent'), new AbortController().signal);

test('of the messages that wait for one key, only the newest is sent', async () => {
  const outbox = newOutbox();
  const sent = [];
  for (const version of [1, 2, 3]) outbox.put('key', async () => void sent.push(version));
  await expect.poll(() => sent).toEqual([1, 3]);
});

test('a message that fails is sent again, and does not hold up others', async () => {
  const outbox = newOutbox();
  const sent = [];
  let failures = 1;
  outbox.put('unlucky', async () => {
    if (failures-- > 0) throw new Error('NATS is away');
    sent.push('unlucky');
  });
  outbox.put('lucky', async () => void sent.push('lucky'));
  await expect.poll(() => sent, { timeout: 4000 }).toEqual(['lucky', 'unlucky']);
});
